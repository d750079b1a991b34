#include "daemon/workers/worker_setup.h"

#include "daemon/system/log.h"
#include "gpu/known_answer.h"

bool worker_setup_test(struct worker *worker, const struct algo *algo, struct error *error)
{
    if (!worker->device.is_gpu || worker->tested == algo)
        return true;
    if (!proxy_open(worker->proxy, error))
        return false;
    worker_enter(worker, WORKER_STARTING, "it is taking the known-answer test of %s", algo->title);
    struct search search = known_search(algo);
    struct answer answer;
    if (!searcher_prepare(worker->searcher, &search.puzzle, error))
        return false;
    if (!known_answer_test(worker->searcher, &answer, error)) {
        if (error->kind == ERROR_WRONG_RESULT)
            fail_as(error, ERROR_WRONG_RESULT,
                    "failed the known-answer test of %s with %s: take back any overclocking", algo->title,
                    error->text);
        worker_drop_solver(worker);
        return false;
    }
    log_debug("%s: passed the known-answer test of %s with %s", worker->device.label, algo->title,
              answer.text);
    worker->tested = algo;
    return true;
}

static void publish_solver(struct worker *worker)
{
    const struct solver *solver = worker->searcher->solver;
    uv_mutex_lock(&worker->lock);
    worker->stats.solvers++;
    worker->stats.algo = worker->searcher->setup.algo;
    worker->stats.layout = solver->layout;
    worker->stats.memory_bytes = solver->memory_bytes;
    uv_mutex_unlock(&worker->lock);
}

bool worker_setup_solver(struct worker *worker, const struct puzzle *puzzle, struct error *error)
{
    enum need need = searcher_need(worker->searcher, puzzle);
    if (need != NEED_NOTHING) {
        if (!proxy_open(worker->proxy, error))
            return false;
        worker_enter(worker, WORKER_PREPARING, "it is building its solver for %s", puzzle->algo->title);
        worker->building = puzzle;
        worker->is_retargeting = need == NEED_RETARGET;
        bool built = searcher_prepare(worker->searcher, puzzle, error);
        worker->building = NULL;
        if (!built)
            return false;
    }
    if (need != NEED_RETARGET)
        worker->slowdown = (struct slowdown){0};
    publish_solver(worker);
    return true;
}

// A new period alone does not cancel a whole solver's build, which can be retargeted cheaply once it is done.
bool worker_setup_is_outdated(struct worker *worker)
{
    const struct puzzle *building = worker->building;
    struct job *job = building ? nonces_job(worker->shared->nonces) : NULL;
    bool is_outdated = job && (job->puzzle.algo != building->algo || job->puzzle.epoch != building->epoch ||
                               (worker->is_retargeting && !puzzle_same_preparation(&job->puzzle, building)));
    job_release(job);
    return is_outdated;
}
