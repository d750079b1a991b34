// A solver with all that stands between it and a verified proof: its Ethash cache, its searches in flight,
// and the host's check of each candidate. One thread owns it.
#pragma once

#include "config/config.h"
#include "daemon/caches.h"
#include "gpu/pow/job.h"
#include "gpu/solver.h"

// A search, and for a worker the job that it came from.
struct task {
    struct search search;
    struct job *job;
    struct spot spot;
    double posted_at; // when the job came
};

// What came of a search. A repeated candidate counts once.
struct yield {
    unsigned valid, invalid, lost;
    const char *flaw; // of the last invalid one
};

// Gets each valid proof; a hash search's meet the target in their first 32 bits at least.
typedef void proof_handler(void *context, const struct proof *proof, const struct hash256 *hash);

struct searcher {
    struct solver_setup setup; // its owner may change the limits, layout and callbacks between solvers
    struct caches *caches;
    struct solver *solver;

    struct task tasks[SOLVER_DEPTH_MAX]; // a ring of those in flight
    unsigned oldest, in_flight;

    // The search collected last, copied so that the next can be queued before this one is checked.
    struct task collected;
    struct findings findings;
    uint32_t words[HITS_MAX * CANDIDATE_WORDS_MAX];
};

// The arguments outlast it. It starts with no solver, is never cancelled, and its solvers speak to the log.
struct searcher *searcher_create(const struct config *config, const struct device *device,
                                 struct caches *caches);
void searcher_destroy(struct searcher *searcher);

// Whether the solver is one for this puzzle's algorithm and epoch.
bool searcher_suits(const struct searcher *searcher, const struct puzzle *puzzle);

// Frees the solver, and then makes one that suits.
bool searcher_prepare(struct searcher *searcher, const struct puzzle *puzzle, struct error *error);

// Frees the solver, with what it has in flight.
void searcher_drop_solver(struct searcher *searcher);

// A solver that overlaps its searches launches each only when the next is queued. These two count the
// launched.
bool searcher_has_room(const struct searcher *searcher, unsigned launched_most);
unsigned searcher_launched(const struct searcher *searcher, uint64_t *nonces);

// The most nonces for one search: at an easy target, few enough that the hits find room.
uint32_t searcher_batch(const struct searcher *searcher, const struct hash256 *target);

// Takes a reference to the task's job. After a failure of either call, the solver can only be dropped.
bool searcher_queue(struct searcher *searcher, const struct task *task, struct error *error);
bool searcher_collect(struct searcher *searcher, struct error *error);

// Checks the candidates of the search collected last. `handler` may be NULL.
struct yield searcher_check(struct searcher *searcher, proof_handler *handler, void *context);

// All three, for a search of any count, with nothing else in flight.
bool searcher_run(struct searcher *searcher, const struct search *search, proof_handler *handler,
                  void *context, struct yield *yield, struct error *error);
