// The base of every solver on the CPU: its threads, and the list that they put candidates in.
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "gpu/solver.h"

struct host_solver {
    struct solver solver;
    struct solver_setup setup;
    struct search search; // the one queued; `collect` does the work
    unsigned threads;
    void (*run_search)(struct host_solver *host);
    uint32_t *candidates;
    atomic_uint found;
    atomic_bool cut_short;
};

// `size` is that of the solver's own struct, which starts with a host_solver. Fails where `memory_bytes` is
// more than the machine has or the operator allows.
void *host_create(size_t size, const struct solver_setup *setup, size_t memory_bytes,
                  void (*run_search)(struct host_solver *host), struct error *error);

bool host_queue(struct solver *solver, const struct search *search, struct error *error);
bool host_collect(struct solver *solver, struct candidates *candidates, struct error *error);
void host_destroy(struct solver *solver);

// A solver that holds no memory of its own passes host_destroy; any other ends its own function with that.
#define HOST_SOLVER_OPS(create_, destroy_)                                                                   \
    {                                                                                                        \
        .create = (create_), .queue = host_queue, .collect = host_collect, .destroy = (destroy_)             \
    }

typedef void parallel_task(struct host_solver *host, uint32_t task, unsigned thread);

// Shares tasks 0 to `count` - 1 among the threads, and waits for them. After a cancellation it starts no
// more.
void parallel_run(struct host_solver *host, uint32_t count, parallel_task *task);

// Reports a candidate of the algorithm's candidate_words. Any thread may call this.
void host_report(struct host_solver *host, const uint32_t *words);

// The same for a tree of leaf indices, unless one of them repeats.
void host_report_distinct(struct host_solver *host, const uint32_t *indices);
