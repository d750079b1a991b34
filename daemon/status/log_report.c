#include "daemon/status/log_report.h"

#include <math.h>

#include "daemon/status/format.h"
#include "daemon/system/log.h"
#include "version.h"

void report_banner(const struct config *config, const struct device_list *list)
{
    const struct stratum_settings *settings = &config->stratum;
    log_info("adit %s (%s) mining %s", ADIT_VERSION, ADIT_COMMIT,
             settings->follows_height ? "Beam" : settings->algo->title);
    for (size_t i = 0; i < list->count; i++)
        if (!list->missing[i])
            log_info("%s: %s, %zu MiB", device_title(&list->devices[i]).text, list->devices[i].name,
                     list->devices[i].memory_bytes / MIB);
    for (size_t i = 0; i < settings->pool_count; i++) {
        char address[ADDRESS_TEXT_SIZE], user[SHOWN_USER_SIZE];
        log_info("pool %zu: %s, %s, user %s", i + 1, address_format(address, &settings->pools[i].address),
                 settings->pools[i].tls.enabled ? "TLS" : "no TLS", config_shown_user(config, i, user));
    }
}

void report_verdict(const char *device, const struct verdict *verdict)
{
    static const struct {
        enum level level;
        const char *word;
    } outcomes[] = {
        [OUTCOME_ACCEPTED] = {LEVEL_GOOD, "accepted"}, [OUTCOME_REJECTED] = {LEVEL_WARNING, "rejected"},
        [OUTCOME_STALE] = {LEVEL_INFO, "stale"},       [OUTCOME_UNANSWERED] = {LEVEL_WARNING, "unanswered"},
        [OUTCOME_DROPPED] = {LEVEL_DEBUG, "dropped"}, // they come in floods, and the summary counts them
    };
    char round_trip[32] = "";
    if (verdict->round_trip > 0)
        snprintf(round_trip, sizeof round_trip, ", %.1f ms", verdict->round_trip * 1e3);
    log_line(outcomes[verdict->outcome].level, "%s: share %s, difficulty %.6g%s%s%s", device,
             outcomes[verdict->outcome].word, verdict->difficulty, round_trip, *verdict->reason ? ": " : "",
             verdict->reason);
}

static void append_counts(char text[REPORT_SIZE], const struct share_counts *shares, uint64_t invalid)
{
    text_append(text, REPORT_SIZE, "; accepted %ju, rejected %ju, stale %ju, invalid %ju",
                (uintmax_t)shares->accepted, (uintmax_t)shares->rejected, (uintmax_t)shares->stale,
                (uintmax_t)invalid);
    if (shares->unanswered)
        text_append(text, REPORT_SIZE, ", unanswered %ju", (uintmax_t)shares->unanswered);
    if (shares->dropped)
        text_append(text, REPORT_SIZE, ", dropped %ju", (uintmax_t)shares->dropped);
}

static void append_power(char text[REPORT_SIZE], const struct algo *algo, double rate, double watts)
{
    if (!isnan(watts))
        text_append(text, REPORT_SIZE, ", %.0f W", watts);
    if (watts > 0 && rate > 0)
        text_append(text, REPORT_SIZE, ", %s a watt", rate_text(algo, rate / watts).text);
}

static void append_state(char text[REPORT_SIZE], const struct device_status *device)
{
    text_append(text, REPORT_SIZE, "%s", worker_state_name(device->state));
    if (device->state == WORKER_BENCHED)
        text_append(text, REPORT_SIZE, " for %s more", duration_text(device->benched_seconds).text);
}

void report_summary(const struct status *status, char text[REPORT_SIZE])
{
    snprintf(text, REPORT_SIZE, "%s (%s by accepted shares)", rate_text(status->algo, status->rate).text,
             rate_text(status->algo, status->accepted_rate).text);
    append_power(text, status->algo, status->rate, status->watts);
    append_counts(text, &status->shares, status->invalid);
    text_append(text, REPORT_SIZE, "; up %s", duration_text(status->uptime).text);
    if (!status->pool.mining) {
        char address[ADDRESS_TEXT_SIZE];
        text_append(text, REPORT_SIZE, "; no job from %s", address_format(address, &status->pool.address));
    } else if (status->pool.index > 0) {
        text_append(text, REPORT_SIZE, "; on backup pool %zu", status->pool.index + 1);
    }
    for (const struct device_status *device = status->devices;
         device < status->devices + status->device_count; device++)
        if (device->state > WORKER_MINING) {
            text_append(text, REPORT_SIZE, "; %s ", device->label);
            append_state(text, device);
        }
}

static void report_device(const struct algo *algo, const struct device_status *device)
{
    char text[REPORT_SIZE] = "";
    if (device->state == WORKER_MINING)
        text_append(text, sizeof text, "%s", rate_text(algo, device->rate).text);
    else
        append_state(text, device);
    if (!isnan(device->celsius))
        text_append(text, sizeof text, ", %.0f C", device->celsius);
    if (!isnan(device->fan_percent))
        text_append(text, sizeof text, ", fan %.0f%%", device->fan_percent);
    append_power(text, algo, device->rate, device->watts);
    append_counts(text, &device->shares, device->invalid);
    log_info("%s: %s", device->label, text);
}

void report_status(const struct status *status)
{
    char text[REPORT_SIZE];
    for (size_t i = 0; i < status->device_count; i++)
        report_device(status->algo, &status->devices[i]);
    report_summary(status, text);
    log_info("total: %s", text);
}
