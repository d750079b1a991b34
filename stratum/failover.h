// All that the miner sees of pools: jobs come out and shares go in. The failover connects to the pools of its
// list as needed, and passes on the jobs of the most preferred one that works. Every call and callback is on
// the loop's thread.
#pragma once

#include <uv.h>

#include "gpu/base/error.h"
#include "gpu/pow/job.h"
#include "stratum/events.h"
#include "stratum/settings.h"

// Texts may hold anything that a pool sent, except the login's secrets. They last only for the call.
struct failover_events {
    void (*notice)(void *context, enum notice_level level, const char *text);
    // The job to mine from now on, lent; NULL while there is none.
    void (*job)(void *context, struct job *job);
    // Comes once for each share submitted.
    void (*verdict)(void *context, const struct verdict *verdict);
    // The settings cannot work whatever the pools do, as where none names a personalisation.
    void (*misconfigured)(void *context, const char *text);
    void *context;
};

struct failover_state {
    size_t pool;      // the one in use or being tried, as its place in the settings
    bool mining;      // logged in, with a job
    unsigned pending; // shares that wait for their verdict
    uint64_t logins;  // since the start
};

// Copies the settings. Fails only for one that cannot be used, such as a CA file that cannot be read.
struct failover *failover_start(uv_loop_t *loop, const struct stratum_settings *settings,
                                const struct failover_events *events, struct error *error);

// Keeps a connection whose pool's settings did not change. After a failure the old settings stay in force.
// It must not be called from within an event.
bool failover_reconfigure(struct failover *failover, const struct stratum_settings *settings,
                          struct error *error);

// The caller keeps the share and its reference to the job.
void failover_submit(struct failover *failover, const struct share *share);

// Says that this job cannot be mined here, as where its dataset fits no card. Its pool counts as failed, with
// `reason` in the log, and the next pool is tried. Does nothing for a job that its pool has withdrawn.
void failover_refuse_job(struct failover *failover, const struct job *job, const char *reason);

// For the pools that display a miner's own figure.
void failover_report_rate(struct failover *failover, double hashes_a_second);

struct failover_state failover_state(const struct failover *failover);

// Gives a verdict for each share that still waits for one; no event follows those. It must not be called from
// within an event. The memory is freed once the loop has closed the handles.
void failover_close(struct failover *failover);
