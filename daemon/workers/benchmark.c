#include "daemon/workers/benchmark.h"

#include "daemon/workers/worker_search.h"
#include "daemon/workers/worker_setup.h"

enum { WARMING_SEARCHES = 2 };

// Returns a reference, or NULL after a stop.
static struct job *wait_for_job(struct worker *worker)
{
    for (;;) {
        uint64_t generation = nonces_generation(worker->shared->nonces);
        struct job *job = nonces_job(worker->shared->nonces);
        if (job || worker->stopping)
            return job;
        nonces_wait(worker->shared->nonces, generation, 1);
    }
}

static bool warm_up(struct worker *worker, const struct puzzle *puzzle, struct error *error)
{
    struct search search = {.puzzle = *puzzle, .count = worker->searcher->solver->batch};
    struct check_result checked;
    for (unsigned i = 0; worker->device.is_gpu && i < WARMING_SEARCHES; i++)
        if (!searcher_run(worker->searcher, &search, NULL, NULL, &checked, error))
            return false;
    return true;
}

static bool search_to_the_end(struct worker *worker, struct error *error)
{
    for (;;) {
        uint64_t generation = nonces_generation(worker->shared->nonces);
        enum claim claim;
        bool is_trusted;
        if (!worker_search_queue(worker, &claim, error))
            return false;
        if (worker->searcher->in_flight) {
            if (!worker_search_finish(worker, generation, &is_trusted, error))
                return false;
        } else if (claim == CLAIM_EMPTY || worker_search_time_is_up(worker) || worker->stopping) {
            worker_enter(worker, WORKER_WAITING, "it has done its part");
            return true;
        } else if (worker->hot) {
            worker_enter(worker, WORKER_HOT, "it is paused for heat");
            return true;
        }
    }
}

void benchmark_routine(struct worker *worker)
{
    struct job *job = wait_for_job(worker);
    struct error error;
    bool failed = job && !(worker_setup_solver(worker, &job->puzzle, &error) &&
                           warm_up(worker, &job->puzzle, &error) && search_to_the_end(worker, &error));
    job_release(job);
    if (failed && error.kind == ERROR_DEVICE_LOST)
        proxy_kill(worker->proxy);
    if (failed && error.kind != ERROR_CANCELLED)
        worker_enter(worker, error.kind == ERROR_DEVICE_LOST ? WORKER_LOST : WORKER_UNUSABLE, "%s",
                     error.text);
}
