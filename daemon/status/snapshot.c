#include "daemon/status/snapshot.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "gpu/base/clock.h"
#include "version.h"

struct accounts accounts_open(const struct algo *algo)
{
    return (struct accounts){.began = clock_now(), .algo = algo, .round_trip = NAN};
}

bool accounts_add_job(struct accounts *accounts, const struct job *job)
{
    bool is_news = job && (job->height != accounts->height || job->difficulty != accounts->difficulty);
    accounts->difficulty = job ? job->difficulty : 0;
    if (job) {
        accounts->jobs++;
        accounts->algo = job->puzzle.algo;
        accounts->height = job->height;
    }
    return is_news;
}

static void count(struct share_counts *counts, enum outcome outcome)
{
    counts->accepted += outcome == OUTCOME_ACCEPTED;
    counts->rejected += outcome == OUTCOME_REJECTED;
    counts->stale += outcome == OUTCOME_STALE;
    counts->unanswered += outcome == OUTCOME_UNANSWERED;
    counts->dropped += outcome == OUTCOME_DROPPED;
}

void accounts_add_verdict(struct accounts *accounts, const struct verdict *verdict)
{
    count(&accounts->total, verdict->outcome);
    count(&accounts->by_worker[verdict->worker], verdict->outcome);
    if (verdict->outcome == OUTCOME_ACCEPTED)
        accounts->accepted_work += verdict->work;
    if (verdict->round_trip > 0 && verdict->outcome != OUTCOME_UNANSWERED)
        accounts->round_trip = verdict->round_trip;
}

static void describe_slot(const struct device_slot *slot, struct device_status *device)
{
    const struct worker_stats *stats = &slot->stats;
    *device = (struct device_status){
        .state = stats->state,
        .rate = slot->rate,
        .nonces = stats->nonces,
        .solutions = stats->solutions,
        .invalid = stats->invalid,
        .strikes = strikes_recent(&slot->strikes, time(NULL)),
        .benched_seconds = (double)strikes_benched_seconds(&slot->strikes, time(NULL)),
        .memory_bytes = stats->memory_bytes,
        .celsius = slot->reading.celsius,
        .watts = slot->reading.watts,
        .fan_percent = slot->reading.fan_percent,
    };
    memcpy(device->label, slot->device->label, sizeof device->label);
    memcpy(device->name, slot->device->name, sizeof device->name);
    memcpy(device->pci, slot->device->pci, sizeof device->pci);
    memcpy(device->uuid, slot->device->uuid, sizeof device->uuid);
}

void accounts_draw_up(const struct accounts *accounts, const struct supervisor *supervisor,
                      struct client_state client, struct status *status)
{
    const struct pool_settings *pool = &supervisor->config->stratum.pools[client.pool];
    double uptime = clock_now() - accounts->began;
    *status = (struct status){
        .version = ADIT_VERSION,
        .algo = accounts->algo,
        .uptime = uptime,
        .accepted_rate = accounts->accepted_work / uptime,
        .watts = supervisor_watts(supervisor),
        .shares = accounts->total,
        .pool = {.index = client.pool,
                 .address = pool->address,
                 .tls = pool->tls.enabled,
                 .mining = client.mining,
                 .logins = client.logins,
                 .jobs = accounts->jobs,
                 .difficulty = accounts->difficulty,
                 .round_trip = accounts->round_trip},
        .device_count = supervisor->count,
    };
    for (size_t i = 0; i < supervisor->count; i++) {
        struct device_status *device = &status->devices[i];
        describe_slot(&supervisor->slots[i], device);
        device->shares = accounts->by_worker[i];
        status->rate += device->rate;
        status->invalid += device->invalid;
    }
}
