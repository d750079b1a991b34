// A worker as its own thread sees it. Only the files named worker*, and the two routines, include this.
#pragma once

#include "daemon/health/result_check.h"
#include "daemon/health/slowdown.h"
#include "daemon/solver_process/proxy.h"
#include "daemon/solver_process/search_times.h"
#include "daemon/workers/worker_data.h"

struct worker {
    // Fixed from the start.
    const struct worker_shared *shared;
    struct device device;
    unsigned id;
    uv_thread_t thread;

    // The loop's thread sets these, and then wakes the worker through the nonce allocator.
    atomic_bool stopping, hot;
    atomic_bool reloaded;    // `newest_settings` have not been taken yet
    atomic_bool interrupted; // the solver process has to end, for a stop or for new settings

    // Guards the next three. Only the worker's thread writes `stats`, so it reads them without the lock. The
    // lock is never held over a call to the solver or the disk.
    uv_mutex_t lock;
    struct worker_settings newest_settings;
    struct worker_stats stats;
    double counted_until; // the time up to which `stats.seconds` counts

    // All the rest belongs to the worker's thread.
    struct worker_settings settings;
    struct searcher *searcher;
    struct proxy *proxy;

    // For worker_setup.c.
    const struct algo *tested;     // the solver process has passed this algorithm's known-answer test
    const struct puzzle *building; // what a solver is being built for; otherwise NULL
    bool is_retargeting;           // that build only takes the solver to another period

    // For worker_search.c.
    const struct job *cancellable_job; // the job of the search that a CPU is busy with
    struct search_times times;
    double rest_until; // results need not be collected before this
    double last_began; // when the card began the last search that it ran
    struct result_check result_check;
    struct slowdown slowdown;
    double begun_job_posted_at;
};

#define WORKER_PUBLISH(worker, field, value)                                                                 \
    do {                                                                                                     \
        uv_mutex_lock(&(worker)->lock);                                                                      \
        (worker)->stats.field = (value);                                                                     \
        uv_mutex_unlock(&(worker)->lock);                                                                    \
    } while (0)

void worker_enter(struct worker *worker, enum worker_state state, const char *reason_format, ...)
    PRINTF_LIKE(3);

// Enters the unusable state. `refused_job` is as in struct worker_stats, or 0.
void worker_enter_unusable(struct worker *worker, double refused_job, const char *reason);

// Adds a finished search to the stats. Returns the seconds since the search before, or since mining began.
double worker_count_search(struct worker *worker, uint32_t nonces, const struct check_result *checked);

void worker_drop_solver(struct worker *worker);

// Drops the solver and lets its process exit, if that still runs. The next process is tested again.
void worker_end_process(struct worker *worker);

// Takes over the settings of a reload, and ends the solver process if they concern it. Returns whether there
// was a reload to take. While searches of the old settings are in flight, it leaves that for later.
bool worker_take_reload(struct worker *worker);
