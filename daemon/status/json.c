#include <jansson.h>
#include <math.h>

#include "daemon/status/pages.h"

enum { SNAPSHOT_SECONDS_MAX = 30 };

const char *page_problem(const struct status *status, double age)
{
    if (age > SNAPSHOT_SECONDS_MAX)
        return "the main loop has stalled";
    if (!status->pool.mining)
        return "no pool has given a job";
    for (size_t i = 0; i < status->device_count; i++)
        if (status->devices[i].state == WORKER_MINING || status->devices[i].state == WORKER_PREPARING)
            return NULL;
    return "no device is mining";
}

// JSON has no NaN.
static json_t *figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

// Null where it is empty, or not UTF-8.
static json_t *words(const char *text)
{
    json_t *string = text && *text ? json_string(text) : NULL;
    return string ? string : json_null();
}

static json_t *count(uint64_t value)
{
    return json_integer((json_int_t)LESSER(value, INT64_MAX));
}

struct member {
    const char *key;
    json_t *value;
};

// The members end with a key of NULL.
static json_t *object(const struct member *members)
{
    json_t *result = must(json_object());
    for (; members->key; members++)
        json_object_set_new(result, members->key, must(members->value));
    return result;
}
#define OBJECT(...) object((const struct member[]){__VA_ARGS__, {NULL, NULL}})

static json_t *shares_json(const struct share_counts *shares)
{
    return OBJECT({"accepted", count(shares->accepted)}, {"rejected", count(shares->rejected)},
                  {"stale", count(shares->stale)}, {"unanswered", count(shares->unanswered)},
                  {"dropped", count(shares->dropped)});
}

static json_t *pool_json(const struct pool_status *pool)
{
    return OBJECT({"index", count(pool->index)}, {"host", words(pool->address.host)},
                  {"port", count(pool->address.port)}, {"tls", json_boolean(pool->tls)},
                  {"mining", json_boolean(pool->mining)}, {"logins", count(pool->logins)},
                  {"jobs", count(pool->jobs)}, {"difficulty", figure(pool->difficulty)},
                  {"round_trip_seconds", figure(pool->round_trip)});
}

static json_t *device_json(const struct device_status *device)
{
    return OBJECT({"label", words(device->label)}, {"name", words(device->name)}, {"pci", words(device->pci)},
                  {"uuid", words(device->uuid)}, {"state", words(worker_state_name(device->state))},
                  {"rate", figure(device->rate)}, {"nonces", count(device->nonces)},
                  {"solutions", count(device->solutions)}, {"invalid", count(device->invalid)},
                  {"shares", shares_json(&device->shares)}, {"strikes", count(device->strikes)},
                  {"benched_seconds", figure(device->benched_seconds)},
                  {"memory_bytes", count(device->memory_bytes)}, {"celsius", figure(device->celsius)},
                  {"watts", figure(device->watts)}, {"fan_percent", figure(device->fan_percent)});
}

void page_write_status(const struct status *status, double age, FILE *out)
{
    json_t *devices = must(json_array());
    for (size_t i = 0; i < status->device_count; i++)
        json_array_append_new(devices, device_json(&status->devices[i]));
    const char *problem = page_problem(status, age);
    json_t *page = OBJECT(
        {"version", words(status->version)}, {"healthy", json_boolean(!problem)}, {"problem", words(problem)},
        {"uptime_seconds", figure(status->uptime)}, {"algo", words(status->algo->name)},
        {"unit", words(algo_is_hash_search(status->algo) ? "H/s" : "sol/s")}, {"rate", figure(status->rate)},
        {"accepted_rate", figure(status->accepted_rate)}, {"watts", figure(status->watts)},
        {"invalid", count(status->invalid)}, {"shares", shares_json(&status->shares)},
        {"pool", pool_json(&status->pool)}, {"devices", devices});
    json_dumpf(page, out, JSON_REAL_PRECISION(9));
    fputc('\n', out);
    json_decref(page);
}
