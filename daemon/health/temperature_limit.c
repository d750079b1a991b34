#include "daemon/health/temperature_limit.h"

#include "daemon/device_list.h"
#include "daemon/system/log.h"

enum { WARN_EVERY_SECONDS = 300, MEMORY_COOLING_DEGREES = 10 };

static bool is_hot(const struct temperature_limit *limit)
{
    return limit->core_is_hot || limit->memory_is_hot;
}

// A limit that the operator asked for is worth repeating. The default gets one warning.
static void tell_of_blindness(struct temperature_limit *limit, const struct card_settings *card,
                              const struct device *device, const char *why, double now)
{
    if (limit->unenforced && now >= limit->next_warning) {
        log_error("%s: --temp-stop CANNOT BE ENFORCED, and it %s: %s", device_title(device).text,
                  is_hot(limit) ? "stays paused" : "runs unguarded", why);
        limit->next_warning = now + WARN_EVERY_SECONDS;
    } else if (card->temp_stop && card->temp_stop_is_default && !limit->has_warned) {
        log_warning("%s: no temperature, so it cannot be paused at %u C: %s", device_title(device).text,
                    card->temp_stop, why);
        limit->has_warned = true;
    }
}

// A reading of NAN is neither above nor below a mark, and so changes nothing.
static bool stays_or_gets_hot(bool hot, double celsius, unsigned stop, unsigned start)
{
    return stop && (hot ? !(celsius <= start) : celsius >= stop);
}

bool temperature_limit_update(struct temperature_limit *limit, const struct config *config,
                              const struct device *device, const struct sensor_sample *sample, double now)
{
    struct card_settings card = card_settings_for(config, device);
    if (!sample->failed && limit->blind && card.temp_stop)
        log_info("%s: its temperature can be read again", device_title(device).text);
    limit->blind = sample->failed;
    limit->unenforced = limit->blind && card.temp_stop && !card.temp_stop_is_default;
    if (limit->blind)
        tell_of_blindness(limit, &card, device, sample->why.text, now);

    bool was_hot = is_hot(limit);
    double core = sample->reading.celsius, memory = sample->reading.memory_celsius;
    unsigned memory_start = card.memory_temp_stop - MEMORY_COOLING_DEGREES;
    limit->core_is_hot = stays_or_gets_hot(limit->core_is_hot, core, card.temp_stop, card.temp_start);
    limit->memory_is_hot =
        stays_or_gets_hot(limit->memory_is_hot, memory, card.memory_temp_stop, memory_start);
    if (is_hot(limit) && !was_hot) {
        if (limit->core_is_hot)
            snprintf(limit->reason, sizeof limit->reason, "paused at %.0f C until it has cooled to %u C",
                     core, card.temp_start);
        else
            snprintf(limit->reason, sizeof limit->reason,
                     "paused with its memory at %.0f C until that has cooled to %u C", memory, memory_start);
        log_warning("%s: %s", device_title(device).text, limit->reason);
    } else if (was_hot && !is_hot(limit)) {
        log_info("%s: resumes at %.0f C", device_title(device).text, core);
    }
    return is_hot(limit);
}
