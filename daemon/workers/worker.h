// A thread that searches on one device. It takes its work from the allocator and leaves shares in the queue.
// The calls below are for the loop's thread, and none but `worker_destroy` waits for the device.
#pragma once

#include "daemon/workers/nonce_allocator.h"
#include "daemon/workers/share_queue.h"
#include "daemon/workers/worker_state.h"
#include "gpu/search.h"

// What the workers of a supervisor have in common. It outlasts them, and does not change but for `faults`.
struct worker_shared {
    const struct config *config; // for the limits and the layout
    const struct algo *algo;     // the one to be ready for before a job comes
    bool measuring;              // warm up in place of the known-answer test, and end with the work
    double seconds;              // of searching, after which a measuring worker ends; 0 for no limit
    struct nonce_allocator *nonces;
    struct share_queue *shares;
    struct dataset_store *datasets;
    atomic_uint faults;
};

// The searches of a whole batch, which alone are alike enough to show a card slowing down.
struct pace {
    uint64_t searches;
    double seconds;        // from the result before each to its own
    double device_seconds; // the part spent waiting for the device
};

struct worker_stats {
    enum worker_state state;
    bool finished;        // a measuring worker has done its part
    unsigned fault_order; // 1 for the supervisor's first fault; 0 without one
    uint64_t steps;       // rises with every sign of progress
    uint64_t nonces, solutions, invalid;
    double seconds; // spent searching

    unsigned solvers; // made so far; the rest is about the latest
    const struct algo *algo;
    const char *layout;
    size_t memory_bytes;
    struct pace pace;
};

// `number` goes into its shares. It sits out `benched_seconds` first, and leaves the device alone meanwhile.
struct worker *worker_start(struct worker_shared *shared, const struct device *device, unsigned number,
                            double benched_seconds);

struct worker_stats worker_get_stats(struct worker *worker);

// Why it is lost.
struct error worker_fault(struct worker *worker);

void worker_set_hot(struct worker *worker, bool hot);
void worker_ask_to_stop(struct worker *worker);

// Waits for the thread, which has been asked to stop.
void worker_destroy(struct worker *worker);
