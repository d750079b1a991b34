#include "daemon/status/snapshot.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "daemon/status/format.h"
#include "daemon/workers/supervisor.h"
#include "gpu/base/clock.h"
#include "version.h"

enum { STALLED_SECONDS = 30 };

static double per_watt(double rate, double watts)
{
    return watts > 0 ? rate / watts : NAN;
}

// The sum over the workers on one card.
static double card_rate(const struct supervisor *supervisor, const struct device *card)
{
    double rate = 0;
    for (size_t i = 0; i < supervisor->count; i++)
        if (strcmp(supervisor->slots[i].device->uuid, card->uuid) == 0)
            rate += supervisor->slots[i].rate;
    return rate;
}

static void describe_device(struct device_snapshot *device, const struct supervisor *supervisor,
                            const struct device_slot *slot)
{
    const struct worker_stats *stats = &slot->stats;
    *device = (struct device_snapshot){
        .state = stats->state,
        .is_slow = slot->is_slow,
        .rate = slot->rate,
        .rate_per_watt = per_watt(card_rate(supervisor, slot->device), slot->reading.watts),
        .nonces = stats->nonces,
        .solutions = stats->solutions,
        .invalid = stats->invalid,
        .shares = slot->shares,
        .strikes = stats->strikes.in_a_row,
        .benched_seconds = (double)strikes_benched_seconds(&stats->strikes, time(NULL)),
        .memory_bytes = stats->memory_bytes,
        .reading = slot->reading,
        .limit_unenforced = slot->temperature_limit.unenforced,
    };
    memcpy(device->label, slot->device->label, sizeof device->label);
    memcpy(device->reason, stats->reason, sizeof device->reason);
    memcpy(device->name, slot->device->name, sizeof device->name);
    memcpy(device->pci, slot->device->pci, sizeof device->pci);
    memcpy(device->uuid, slot->device->uuid, sizeof device->uuid);
    snprintf(device->layout, sizeof device->layout, "%s", stats->solvers ? stats->layout : "");
}

static void describe_devices(struct snapshot *snapshot, const struct supervisor *supervisor)
{
    snapshot->device_count = supervisor->count;
    snapshot->rate = 0;
    snapshot->invalid = supervisor->removed_invalid;
    for (size_t i = 0; i < supervisor->count; i++) {
        describe_device(&snapshot->devices[i], supervisor, &supervisor->slots[i]);
        snapshot->rate += snapshot->devices[i].rate;
        snapshot->invalid += snapshot->devices[i].invalid;
    }
    snapshot->watts = supervisor_watts(supervisor);
    snapshot->watts_are_partial = false;
    for (size_t i = 0; i < supervisor->count; i++)
        snapshot->watts_are_partial |=
            snapshot->devices[i].rate > 0 && isnan(snapshot->devices[i].reading.watts);
    snapshot->rate_per_watt = snapshot->watts_are_partial ? NAN : per_watt(snapshot->rate, snapshot->watts);
}

static void name_rig(char *name, size_t size, const struct config *config)
{
    const char *worker = config->stratum.pools[0].worker;
    size_t length = strcspn(worker, ";"); // some pools take a password after a semicolon
    snprintf(name, size, "%.*s", (int)LESSER(length, size - 1), worker);
    if (!*name && gethostname(name, size) == 0)
        name[strcspn(name, ".")] = '\0';
}

static void name_drivers(struct snapshot *snapshot)
{
    char *names = snapshot->driver;
    *names = '\0';
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const char *name = snapshot->devices[i].reading.driver;
        if (!strstr(names, name))
            text_append(names, sizeof snapshot->driver, "%s%s", *names ? ", " : "", name);
    }
}

void snapshot_take(struct snapshot *snapshot, const struct supervisor *supervisor,
                   const struct pool_stats *stats, struct failover_state pools)
{
    const struct config *config = supervisor->config;
    const struct pool_settings *pool = &config->stratum.pools[pools.pool];
    snapshot->version = ADIT_VERSION;
    snapshot->commit = ADIT_COMMIT;
    name_rig(snapshot->rig, sizeof snapshot->rig, config);
    snprintf(snapshot->coin, sizeof snapshot->coin, "%s", config->coin);
    snapshot->algo = stats->algo;
    snapshot->accepted_rate = pool_stats_rate(stats, clock_now());
    snapshot->accepted_hour_rate = pool_stats_hour_rate(stats, clock_now());
    snapshot->shares = stats->shares;
    snapshot->pool = (struct pool_snapshot){
        .index = pools.pool,
        .address = pool->address,
        .tls = pool->tls.enabled,
        .tls_verified = pool->tls.enabled && !pool->tls.insecure,
        .mining = pools.mining,
        .logins = pools.logins,
        .jobs = stats->jobs,
        .difficulty = stats->difficulty,
        .round_trip = stats->round_trip,
    };
    describe_devices(snapshot, supervisor);
    name_drivers(snapshot);
}

const char *snapshot_problem(const struct snapshot *snapshot, double age)
{
    if (age > STALLED_SECONDS)
        return "the main loop has stalled";
    if (!snapshot->pool.mining)
        return "no pool has given a job";
    for (size_t i = 0; i < snapshot->device_count; i++)
        if (snapshot->devices[i].state == WORKER_MINING || snapshot->devices[i].state == WORKER_PREPARING)
            return NULL;
    return "no device is mining";
}

const char *throttle_name(enum throttle throttle)
{
    static const char *const names[THROTTLES] = {
        [THROTTLE_POWER_LIMIT] = "power_limit", [THROTTLE_CLOCK_SETTING] = "clock_setting",
        [THROTTLE_TEMPERATURE] = "temperature", [THROTTLE_POWER_BRAKE] = "power_brake",
        [THROTTLE_HARDWARE] = "hardware",
    };
    return names[throttle];
}

bool snapshot_is_throttled(const struct device_snapshot *device)
{
    unsigned chosen = 1U << THROTTLE_POWER_LIMIT | 1U << THROTTLE_CLOCK_SETTING;
    return device->state == WORKER_MINING && (device->reading.throttles & ~chosen);
}
