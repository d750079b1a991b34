#include "daemon/status/log_report.h"

#include <math.h>

#include "daemon/status/format.h"
#include "daemon/status/json.h"
#include "daemon/system/log.h"

void log_report_job(const struct job *job, bool is_news)
{
    char height[32] = "";
    if (job->height)
        snprintf(height, sizeof height, ", height %ju", (uintmax_t)job->height);
    log_line(is_news ? LEVEL_INFO : LEVEL_DEBUG, "job %s, difficulty %.6g%s", job->shown_id, job->difficulty,
             height);
}

// Names the kind of line in its JSON fields.
static json_t *event(const char *name, json_t *fields)
{
    json_object_set_new(fields, "event", json_string(name));
    return fields;
}

void log_report_share(const char *device, const struct verdict *verdict)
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
    const char *result = outcomes[verdict->outcome].word;
    log_with_fields(outcomes[verdict->outcome].level, event("share", verdict_json(device, result, verdict)),
                    "%s: share %s, difficulty %.6g%s%s%s", device, result, verdict->difficulty, round_trip,
                    *verdict->reason ? ": " : "", verdict->reason);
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

static void append_power(char text[REPORT_SIZE], const struct algo *algo, double watts, double rate_per_watt)
{
    if (!isnan(watts))
        text_append(text, REPORT_SIZE, ", %.0f W", watts);
    if (rate_per_watt > 0)
        text_append(text, REPORT_SIZE, ", %s a watt", rate_text(algo, rate_per_watt).text);
}

static void append_state(char text[REPORT_SIZE], const struct device_snapshot *device)
{
    text_append(text, REPORT_SIZE, "%s", worker_state_name(device->state));
    if (device->state == WORKER_BENCHED)
        text_append(text, REPORT_SIZE, " for %s more", duration_text(device->benched_seconds).text);
}

void log_report_summary(const struct snapshot *snapshot, char text[REPORT_SIZE])
{
    const struct algo *algo = snapshot->algo;
    snprintf(text, REPORT_SIZE, "%s (%s by accepted shares", rate_text(algo, snapshot->rate).text,
             rate_text(algo, snapshot->accepted_rate).text);
    if (snapshot->uptime > 60 * MINUTES_AN_HOUR)
        text_append(text, REPORT_SIZE, ", %s in the last hour",
                    rate_text(algo, snapshot->accepted_hour_rate).text);
    text_append(text, REPORT_SIZE, ")");
    append_power(text, algo, snapshot->watts, snapshot->rate_per_watt);
    if (snapshot->watts_are_partial && !isnan(snapshot->watts))
        text_append(text, REPORT_SIZE, " (not every device reports its power)");
    append_counts(text, &snapshot->shares, snapshot->invalid);
    text_append(text, REPORT_SIZE, "; up %s", duration_text(snapshot->uptime).text);
    if (!snapshot->pool.mining) {
        char address[ADDRESS_TEXT_SIZE];
        text_append(text, REPORT_SIZE, "; no job from %s", address_format(address, &snapshot->pool.address));
    } else if (snapshot->pool.index > 0) {
        text_append(text, REPORT_SIZE, "; on backup pool %zu", snapshot->pool.index + 1);
    }
    for (size_t i = 0; i < snapshot->device_count; i++)
        if (snapshot->devices[i].state > WORKER_MINING) {
            text_append(text, REPORT_SIZE, "; %s ", snapshot->devices[i].label);
            append_state(text, &snapshot->devices[i]);
        } else if (snapshot_is_throttled(&snapshot->devices[i])) {
            text_append(text, REPORT_SIZE, "; %s throttled", snapshot->devices[i].label);
        }
}

// `format` takes the value. Nothing is added for one that is not known.
#define APPEND_KNOWN(text, format, value)                                                                    \
    (isnan(value) ? (void)0 : text_append(text, REPORT_SIZE, format, value))

static void append_throttles(char text[REPORT_SIZE], const struct device_snapshot *device)
{
    static const char *const causes[THROTTLES] = {
        [THROTTLE_POWER_LIMIT] = "the power limit",
        [THROTTLE_CLOCK_SETTING] = "a clock setting",
        [THROTTLE_TEMPERATURE] = "heat",
        [THROTTLE_POWER_BRAKE] = "the power supply",
        [THROTTLE_HARDWARE] = "a hardware slowdown",
    };
    const char *lead = ", limited by";
    for (enum throttle throttle = 0; throttle < THROTTLES && device->state == WORKER_MINING; throttle++)
        if (device->reading.throttles >> throttle & 1) {
            text_append(text, REPORT_SIZE, "%s %s", lead, causes[throttle]);
            lead = " and";
        }
}

static void report_device(const struct algo *algo, const struct device_snapshot *device)
{
    const struct reading *reading = &device->reading;
    char text[REPORT_SIZE] = "";
    if (device->state == WORKER_MINING)
        text_append(text, sizeof text, "%s", rate_text(algo, device->rate).text);
    else
        append_state(text, device);
    APPEND_KNOWN(text, ", %.0f C", reading->celsius);
    APPEND_KNOWN(text, ", fan %.0f%%", reading->fan_percent);
    append_power(text, algo, reading->watts, device->state == WORKER_MINING ? device->rate_per_watt : NAN);
    APPEND_KNOWN(text, ", core %.0f MHz", reading->core_mhz);
    APPEND_KNOWN(text, ", memory %.0f MHz", reading->memory_mhz);
    APPEND_KNOWN(text, ", memory %.0f C", reading->memory_celsius);
    append_throttles(text, device);
    append_counts(text, &device->shares, device->invalid);
    if (*device->reason)
        text_append(text, sizeof text, "; %s", device->reason);
    log_with_fields(LEVEL_INFO, event("device", device_json(device)), "%s: %s", device->label, text);
}

void log_report_snapshot(const struct snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->device_count; i++)
        report_device(snapshot->algo, &snapshot->devices[i]);
    char text[REPORT_SIZE];
    log_report_summary(snapshot, text);
    json_t *fields = snapshot_json(snapshot, 0);
    json_object_del(fields, "devices"); // each had a line of its own
    log_with_fields(LEVEL_INFO, event("total", fields), "total: %s", text);
}
