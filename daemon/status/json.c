#include "daemon/status/json.h"

#include <math.h>

#include "daemon/status/format.h"
#include "daemon/system/log.h"

// JSON has no NaN, so a figure that is not known is null.
static json_t *figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

// Null for no text. What comes from a pool or a driver need not be UTF-8, which JSON must be.
static json_t *words(const char *text)
{
    char clean[1024];
    snprintf(clean, sizeof clean, "%s", text ? text : "");
    log_sanitise(clean);
    return *clean ? json_string(clean) : json_null();
}

static json_t *count(uint64_t value)
{
    return json_integer((json_int_t)LESSER(value, INT64_MAX));
}

struct field {
    const char *key;
    json_t *value;
};

// The fields end with a key of NULL.
static json_t *object(const struct field *fields)
{
    json_t *result = must(json_object());
    for (; fields->key; fields++)
        json_object_set_new(result, fields->key, must(fields->value));
    return result;
}
#define OBJECT(...) object((const struct field[]){__VA_ARGS__, {NULL, NULL}})

static json_t *throttles_json(const struct reading *reading)
{
    if (!reading->tells_throttles)
        return json_null();
    json_t *names = must(json_array());
    for (enum throttle throttle = 0; throttle < THROTTLES; throttle++)
        if (reading->throttles >> throttle & 1)
            json_array_append_new(names, words(throttle_name(throttle)));
    return names;
}

// clang-format off
static json_t *shares_json(const struct share_counts *shares)
{
    return OBJECT({"accepted", count(shares->accepted)},
                  {"rejected", count(shares->rejected)},
                  {"stale", count(shares->stale)},
                  {"unanswered", count(shares->unanswered)},
                  {"dropped", count(shares->dropped)});
}

static json_t *pool_json(const struct pool_snapshot *pool)
{
    return OBJECT({"index", count(pool->index)},
                  {"host", words(pool->address.host)},
                  {"port", count(pool->address.port)},
                  {"tls", json_boolean(pool->tls)},
                  {"tls_verified", json_boolean(pool->tls_verified)},
                  {"mining", json_boolean(pool->mining)},
                  {"logins", count(pool->logins)},
                  {"jobs", count(pool->jobs)},
                  {"difficulty", figure(pool->difficulty)},
                  {"round_trip_seconds", figure(pool->round_trip)});
}

json_t *device_json(const struct device_snapshot *device)
{
    const struct reading *reading = &device->reading;
    return OBJECT({"label", words(device->label)},
                  {"name", words(device->name)},
                  {"pci", words(device->pci)},
                  {"uuid", words(device->uuid)},
                  {"state", words(worker_state_name(device->state))},
                  {"reason", words(device->reason)},
                  {"slow", json_boolean(device->is_slow)},
                  {"rate", figure(device->rate)},
                  {"rate_per_watt", figure(device->rate_per_watt)},
                  {"nonces", count(device->nonces)},
                  {"solutions", count(device->solutions)},
                  {"invalid", count(device->invalid)},
                  {"shares", shares_json(&device->shares)},
                  {"strikes", count(device->strikes)},
                  {"benched_seconds", figure(device->benched_seconds)},
                  {"layout", words(device->layout)},
                  {"memory_bytes", count(device->memory_bytes)},
                  {"celsius", figure(reading->celsius)},
                  {"temperature_limit_unenforced", json_boolean(device->limit_unenforced)},
                  {"watts", figure(reading->watts)},
                  {"fan_percent", figure(reading->fan_percent)},
                  {"memory_celsius", figure(reading->memory_celsius)},
                  {"junction_celsius", figure(reading->junction_celsius)},
                  {"core_mhz", figure(reading->core_mhz)},
                  {"memory_mhz", figure(reading->memory_mhz)},
                  {"power_limit_watts", figure(reading->power_limit_watts)},
                  {"pcie_generation", figure(reading->pcie_generation)},
                  {"pcie_lanes", figure(reading->pcie_lanes)},
                  {"throttle_reasons", throttles_json(reading)},
                  {"throttled", json_boolean(snapshot_is_throttled(device))});
}

json_t *snapshot_json(const struct snapshot *snapshot, double age)
{
    json_t *devices = must(json_array());
    for (size_t i = 0; i < snapshot->device_count; i++)
        json_array_append_new(devices, device_json(&snapshot->devices[i]));
    const char *problem = snapshot_problem(snapshot, age);
    return OBJECT({"version", words(snapshot->version)},
                  {"commit", words(snapshot->commit)},
                  {"driver", words(snapshot->driver)},
                  {"rig", words(snapshot->rig)},
                  {"healthy", json_boolean(!problem)},
                  {"problem", words(problem)},
                  {"uptime_seconds", figure(snapshot->uptime)},
                  {"coin", words(snapshot->coin)},
                  {"algo", words(snapshot->algo->name)},
                  {"unit", words(rate_unit(snapshot->algo))},
                  {"rate", figure(snapshot->rate)},
                  {"accepted_rate", figure(snapshot->accepted_rate)},
                  {"accepted_rate_last_hour", figure(snapshot->accepted_hour_rate)},
                  {"watts", figure(snapshot->watts)},
                  {"rate_per_watt", figure(snapshot->rate_per_watt)},
                  {"invalid", count(snapshot->invalid)},
                  {"shares", shares_json(&snapshot->shares)},
                  {"pool", pool_json(&snapshot->pool)},
                  {"devices", devices});
}

json_t *verdict_json(const char *device, const char *result, const struct verdict *verdict)
{
    return OBJECT({"label", words(device)},
                  {"result", words(result)},
                  {"difficulty", figure(verdict->difficulty)},
                  {"round_trip_seconds", figure(verdict->round_trip > 0 ? verdict->round_trip : NAN)},
                  {"reason", words(verdict->reason)});
}
// clang-format on

json_t *history_json(const struct history *history)
{
    json_t *rates = must(json_array());
    for (size_t i = 0; i < history->count; i++)
        json_array_append_new(rates, figure(history->rates[i]));
    return OBJECT({"step_seconds", figure(history->step)}, {"rates", rates});
}
