// A solver with all that stands between it and a verified proof: its dataset, its searches in flight, and the
// host's check of each candidate. One thread owns a searcher.
#pragma once

#include "gpu/dataset_store.h"
#include "gpu/pow/job.h"
#include "gpu/solver.h"

// More than a solver's depth, because the daemon lets searches wait in a solver process. That process's
// socket must have room for all their requests.
enum { IN_FLIGHT_MAX = 40 };

// A search, and for a worker the job that it came from.
struct task {
    struct search search;
    struct job *job;
    struct nonce_position start;
    double posted_at; // when the job came
};

// What the host's check made of a search's candidates. A repeated candidate counts once.
struct check_result {
    unsigned valid, invalid, lost;
    const char *flaw; // of the last invalid one
};

// Gets each valid proof; a hash search's meet the target in their first 32 bits at least.
typedef void proof_handler(void *context, const struct proof *proof, const struct hash256 *hash);

struct searcher {
    struct solver_setup setup; // its owner may change the limits, layout and callbacks between solvers
    struct dataset_store *datasets;
    // If the owner sets this, it makes the solvers in place of solver_create.
    struct solver *(*create_solver)(const struct solver_setup *setup, void *context, struct error *error);
    void *solver_context;
    struct solver *solver;
    bool is_retargeted; // the solver is ready for `setup.period`; not so after a cancelled retarget
    size_t room_bytes;  // the last solver's, until it has been the reason for a refusal

    struct task tasks[IN_FLIGHT_MAX]; // a ring of those in flight
    unsigned oldest, in_flight;

    // The search collected last. Its candidates are a copy, which the check may put in order.
    struct task collected;
    struct candidates candidates;
    uint32_t words[HITS_MAX * CANDIDATE_WORDS_MAX];
};

// It starts with no solver. It copies `setup`, of which it needs the device, the limits and both callbacks.
// The device and the store outlast it.
struct searcher *searcher_create(const struct solver_setup *setup, struct dataset_store *datasets);
void searcher_destroy(struct searcher *searcher);

// What has to happen before a puzzle can be searched.
enum need {
    NEED_NOTHING,
    NEED_RETARGET, // another period: the solver stays
    NEED_SOLVER,   // there is none, or it is one for another algorithm or epoch
};
enum need searcher_need(const struct searcher *searcher, const struct puzzle *puzzle);

// Fails with ERROR_NO_ROOM where the puzzle's dataset or table cannot fit the GPU. It builds and frees
// nothing.
bool searcher_check_room(struct searcher *searcher, const struct puzzle *puzzle, struct error *error);

// Retargets the solver where that is enough, for which nothing may be in flight. Otherwise it frees the
// solver and makes a new one. The old solver survives two failures: that of searcher_check_room, and a
// cancelled retarget.
bool searcher_prepare(struct searcher *searcher, const struct puzzle *puzzle, struct error *error);

// Frees the solver, with what it has in flight.
void searcher_drop_solver(struct searcher *searcher);

// The newest of the tasks in flight, of which there is one at least.
const struct task *searcher_newest(const struct searcher *searcher);

// The most nonces for one search: at an easy target, few enough that the hits find room.
uint32_t searcher_batch(const struct searcher *searcher, const struct hash256 *target);

// Takes a reference to the task's job. After a failure of either call, the solver can only be dropped.
bool searcher_queue(struct searcher *searcher, const struct task *task, struct error *error);
bool searcher_collect(struct searcher *searcher, struct error *error);

// Checks the candidates of the search collected last. `handler` may be NULL.
struct check_result searcher_check(struct searcher *searcher, proof_handler *handler, void *context);

// Queues, collects and checks in turn, for a search of any count, with nothing else in flight.
bool searcher_run(struct searcher *searcher, const struct search *search, proof_handler *handler,
                  void *context, struct check_result *checked, struct error *error);
