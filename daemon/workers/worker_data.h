// The data that passes between the loop's thread and a worker's.
#pragma once

#include "daemon/device_list.h"
#include "daemon/health/strikes.h"
#include "daemon/workers/nonce_allocator.h"
#include "daemon/workers/share_queue.h"
#include "daemon/workers/solver_setup.h"
#include "daemon/workers/worker_state.h"
#include "gpu/dataset_store.h"

struct worker;

// What a worker's thread does from its start to its end: see mining.h and benchmark.h.
typedef void worker_routine(struct worker *worker);

// What all workers have in common. It outlasts them, and does not change.
struct worker_shared {
    worker_routine *routine;
    double seconds; // of searching, after which a worker queues no more; 0 for no limit
    struct nonce_allocator *nonces;
    struct share_queue *shares;
    struct dataset_store *datasets;
};

// What a reload can change.
struct worker_settings {
    const struct algo *algo; // the one to be ready for before a job comes
    struct solver_settings solver;
    double gpu_timeout;
    char state_folder[PATH_SIZE]; // empty where strikes are not kept on disk
};

struct worker_stats {
    enum worker_state state;
    char reason[REASON_SIZE]; // why it is in that state; empty while it mines
    // For a device that is unusable only because the current job is too large: when that job was posted.
    double refused_job;
    bool has_worked;   // it has been ready to search at some time
    bool is_past_help; // new solver processes do not bring it back; cleared once it is ready again
    bool has_stopped;  // its last share is in the queue
    bool has_ended;    // its solver process is gone too, and its thread is about to return
    struct strikes strikes;

    uint64_t nonces, solutions, invalid;
    double seconds; // spent searching

    unsigned solvers; // made so far; the rest is about the latest
    const struct algo *algo;
    const char *layout;
    size_t memory_bytes;
};
