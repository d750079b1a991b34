// All that the miner sees of pools: jobs come out and shares go in. The client keeps one pool of its list in
// use for as long as it lives. Every call and callback is on the loop's thread.
#pragma once

#include <uv.h>

#include "gpu/base/error.h"
#include "gpu/pow/job.h"
#include "stratum/settings.h"

enum notice_level { NOTICE_ERROR, NOTICE_WARNING, NOTICE_INFO, NOTICE_DEBUG };

enum outcome {
    OUTCOME_ACCEPTED,
    OUTCOME_REJECTED,
    OUTCOME_STALE,      // the pool said so, or had withdrawn the job before the share could be sent
    OUTCOME_UNANSWERED, // sent, but the time-out or the connection's end came first
    OUTCOME_DROPPED,    // never sent: too many were waiting for an answer
};

struct verdict {
    enum outcome outcome;
    const char *reason; // may be the pool's own text; empty for none
    unsigned worker;
    double difficulty; // the job's
    double work;       // of the job's target
    double round_trip; // seconds; 0 for a share that was not sent
};

// Texts may hold anything that a pool sent, and last only for the call.
struct client_events {
    void (*notice)(void *context, enum notice_level level, const char *text);
    // The job to mine from now on, lent; NULL while there is none.
    void (*job)(void *context, struct job *job);
    // Comes once for each share submitted.
    void (*verdict)(void *context, const struct verdict *verdict);
    // The settings cannot work whatever the pools do, as where none names a personalisation.
    void (*misconfigured)(void *context, const char *text);
    void *context;
};

struct client_state {
    size_t pool;      // the one in use or being tried, as its place in the settings
    bool mining;      // logged in, with a job
    unsigned pending; // shares that wait for their verdict
    uint64_t logins;  // since the start
};

// Copies the settings. Fails only for one that cannot be used, such as a CA file that cannot be read.
struct client *client_start(uv_loop_t *loop, const struct stratum_settings *settings,
                            const struct client_events *events, struct error *error);

// Keeps a connection whose pool's settings did not change. After a failure the old settings stay in force.
// Of all these calls, it alone must not come from within an event.
bool client_reconfigure(struct client *client, const struct stratum_settings *settings, struct error *error);

// The caller keeps the share and its reference to the job.
void client_submit(struct client *client, const struct share *share);

// For the pools that display a miner's own figure.
void client_report_rate(struct client *client, double hashes_a_second);

struct client_state client_state(const struct client *client);

// No event follows. The memory goes as the loop closes the handles.
void client_close(struct client *client);
