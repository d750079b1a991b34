#include "daemon/health/temperature_limit.h"

#include "daemon/system/log.h"

enum { WARN_EVERY_SECONDS = 300 };

static void tell_of_blindness(struct thermostat *thermostat, const struct config *config,
                              const struct device *device, const struct gauge *gauge, double now)
{
    if (config->temp_stop && now >= thermostat->next_word) {
        log_error("%s: --temp-stop CANNOT BE ENFORCED, and it %s: %s", device_title(device).text,
                  thermostat->hot ? "stays paused" : "runs unguarded", gauge->why.text);
        thermostat->next_word = now + WARN_EVERY_SECONDS;
    } else if (!config->temp_stop && !thermostat->blind && device->is_gpu) {
        log_line(config->command == COMMAND_MINE ? LEVEL_INFO : LEVEL_DEBUG, "%s: no temperature: %s",
                 device->label, gauge->why.text);
    }
}

bool thermostat_update(struct thermostat *thermostat, const struct config *config,
                       const struct device *device, const struct gauge *gauge, double now)
{
    if (gauge->failed)
        tell_of_blindness(thermostat, config, device, gauge, now);
    else if (thermostat->blind && config->temp_stop)
        log_info("%s: its temperature can be read again", device_title(device).text);
    thermostat->blind = gauge->failed;

    double celsius = gauge->reading.celsius; // NAN is neither above nor below a mark
    if (!thermostat->hot && config->temp_stop && celsius >= (double)config->temp_stop) {
        log_warning("%s: paused at %.0f C until it has cooled to %u C", device_title(device).text, celsius,
                    (unsigned)config->temp_start);
        thermostat->hot = true;
    } else if (thermostat->hot && (!config->temp_stop || celsius <= (double)config->temp_start)) {
        log_info("%s: resumes at %.0f C", device_title(device).text, celsius);
        thermostat->hot = false;
    }
    return thermostat->hot;
}
