// What the pool gave and what it made of the shares, and the status snapshot that is drawn up from that.
#pragma once

#include "daemon/workers/supervisor.h"
#include "stratum/failover.h"

struct accounts {
    double began;
    const struct algo *algo; // of the latest job
    uint64_t jobs, height;
    double difficulty; // 0 without a job
    double round_trip, accepted_work;
    struct share_counts total, by_worker[DEVICES_MAX];
};

struct accounts accounts_open(const struct algo *algo);

// Takes NULL. Returns whether the job is news: the first of a run, or at another height or difficulty.
bool accounts_add_job(struct accounts *accounts, const struct job *job);

void accounts_add_verdict(struct accounts *accounts, const struct verdict *verdict);

void accounts_draw_up(const struct accounts *accounts, const struct supervisor *supervisor,
                      struct client_state client, struct status *status);
