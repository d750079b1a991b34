#include "daemon/health/temperature_limit.h"

#include "daemon/device_list.h"
#include "daemon/system/log.h"

enum { WARN_EVERY_SECONDS = 300 };

static void tell_of_blindness(struct temperature_limit *limit, const struct config *config,
                              const struct device *device, const struct sensor_sample *sample, double now)
{
    if (config->temp_stop && now >= limit->next_warning) {
        log_error("%s: --temp-stop CANNOT BE ENFORCED, and it %s: %s", device_title(device).text,
                  limit->hot ? "stays paused" : "runs unguarded", sample->why.text);
        limit->next_warning = now + WARN_EVERY_SECONDS;
    } else if (!config->temp_stop && !limit->blind && device->is_gpu) {
        log_line(config->command == COMMAND_MINE ? LEVEL_INFO : LEVEL_DEBUG, "%s: no temperature: %s",
                 device->label, sample->why.text);
    }
}

bool temperature_limit_update(struct temperature_limit *limit, const struct config *config,
                              const struct device *device, const struct sensor_sample *sample, double now)
{
    if (sample->failed)
        tell_of_blindness(limit, config, device, sample, now);
    else if (limit->blind && config->temp_stop)
        log_info("%s: its temperature can be read again", device_title(device).text);
    limit->blind = sample->failed;

    double celsius = sample->reading.celsius; // NAN is neither above nor below a mark
    if (!limit->hot && config->temp_stop && celsius >= (double)config->temp_stop) {
        snprintf(limit->reason, sizeof limit->reason, "paused at %.0f C until it has cooled to %u C", celsius,
                 (unsigned)config->temp_start);
        log_warning("%s: %s", device_title(device).text, limit->reason);
        limit->hot = true;
    } else if (limit->hot && (!config->temp_stop || celsius <= (double)config->temp_start)) {
        log_info("%s: resumes at %.0f C", device_title(device).text, celsius);
        limit->hot = false;
    }
    return limit->hot;
}
