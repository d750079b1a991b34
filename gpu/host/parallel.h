// The base of every host solver: its threads, and the list that they put candidates in.
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "gpu/solver.h"

struct team {
    struct solver solver;
    struct solver_setup setup;
    struct search search; // the one queued; `collect` does the work
    unsigned threads;
    void (*run_search)(struct team *team);
    uint32_t *candidates;
    atomic_uint found;
    atomic_bool cut_short;
};

// `size` is that of the solver's own struct, which starts with a team. Fails where `memory_bytes` cannot be
// had.
void *team_create(size_t size, const struct solver_setup *setup, size_t memory_bytes,
                  void (*run_search)(struct team *team), struct error *error);

// Members of struct solver_ops.
bool team_queue(struct solver *solver, const struct search *search, struct error *error);
bool team_collect(struct solver *solver, struct findings *findings, struct error *error);
void team_destroy(struct solver *solver);

typedef void team_task(struct team *team, uint32_t task, unsigned thread);

// Shares tasks 0 to `count` - 1 among the threads, and waits. After a cancellation it starts no more.
void team_run(struct team *team, uint32_t count, team_task *task);

// Any thread may call this, with the algorithm's candidate_words.
void team_report(struct team *team, const uint32_t *words);

// The same for a tree of leaf indices, unless one of them repeats.
void team_report_distinct(struct team *team, const uint32_t *indices);
