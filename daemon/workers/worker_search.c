#include "daemon/workers/worker_search.h"

#include <math.h>

#include "daemon/system/log.h"
#include "gpu/base/clock.h"

bool worker_search_time_is_up(const struct worker *worker)
{
    return worker->shared->seconds && worker->stats.seconds >= worker->shared->seconds;
}

static bool has_room(const struct worker *worker)
{
    return searcher_has_room(worker->searcher, pacing_depth(&worker->pacing));
}

static bool may_queue(const struct worker *worker, const struct job *job)
{
    return job && searcher_need(worker->searcher, &job->puzzle) == NEED_NOTHING && has_room(worker) &&
           !worker->hot && !worker->interrupted && !worker_search_time_is_up(worker);
}

bool worker_search_queue(struct worker *worker, enum claim *claim, struct error *error)
{
    struct nonce_allocator *nonces = worker->shared->nonces;
    struct task task = {.job = nonces_job(nonces)};
    task.posted_at = nonces_posted_at(nonces);
    bool queued = true;
    *claim = CLAIM_GRANTED;
    while (queued && may_queue(worker, task.job)) {
        task.search.target = task.job->target;
        task.search.count = searcher_batch(worker->searcher, &task.job->target);
        *claim = nonces_claim(nonces, task.job, clock_now(), &task.start, &task.search.count);
        if (*claim != CLAIM_GRANTED)
            break;
        job_puzzle_at(task.job, task.start, &task.search.puzzle);
        if (worker->stats.state != WORKER_MINING)
            worker_enter(worker, WORKER_MINING, "%s", "");
        queued = searcher_queue(worker->searcher, &task, error);
    }
    if (*claim == CLAIM_RAN_OUT) {
        log_warning("job %s has run out of nonces, since the pool leaves few: waiting for more work",
                    task.job->shown_id);
        *claim = CLAIM_EMPTY;
    }
    job_release(task.job);
    return queued;
}

static void post_share(void *context, const struct proof *proof, const struct hash256 *hash)
{
    struct worker *worker = context;
    const struct task *task = &worker->searcher->collected;
    if (target_is_met(hash, &task->job->target))
        share_queue_put(worker->shared->shares,
                        &(struct share){task->job, task->start, *proof, *hash, worker->id});
}

// tests/bench/new_job.py reads this line.
static void log_new_job(struct worker *worker)
{
    const struct searcher *searcher = worker->searcher;
    const struct candidates *candidates = &searcher->candidates;
    bool began_next = searcher->solver->overlaps && searcher->in_flight;
    const struct task *begun = began_next ? &searcher->tasks[searcher->oldest] : &searcher->collected;
    if (begun->posted_at != worker->begun_job_posted_at)
        log_debug("%s: began job %s %.2f ms after it came, in a launch of %.2f ms", worker->device.label,
                  begun->job->shown_id, 1e3 * (candidates->began - begun->posted_at),
                  1e3 * (candidates->ended - candidates->began));
    worker->begun_job_posted_at = begun->posted_at;
}

// Returns the time until which the next search need not be queued.
static double plan_rest(struct worker *worker)
{
    const struct searcher *searcher = worker->searcher;
    if (!searcher->candidates.ended)
        return 0;
    log_new_job(worker);
    pacing_note(&worker->pacing, searcher->collected.search.count, searcher->candidates.began,
                searcher->candidates.ended);
    uint64_t nonces;
    unsigned launched = searcher_launched(searcher, &nonces);
    return has_room(worker) ? pacing_due(&worker->pacing, launched, nonces) : 0;
}

// A GPU's search is over in milliseconds. The CPU's can take many seconds, so it ends with its job.
static bool collect(struct worker *worker, struct error *error)
{
    struct searcher *searcher = worker->searcher;
    worker->cancellable_job = worker->device.is_gpu ? NULL : searcher->tasks[searcher->oldest].job;
    bool collected = searcher_collect(searcher, error);
    worker->cancellable_job = NULL;
    return collected;
}

bool worker_search_finish(struct worker *worker, uint64_t generation, bool *is_trusted, struct error *error)
{
    struct searcher *searcher = worker->searcher;
    const struct candidates *candidates = &searcher->candidates;
    double wait_began = clock_now();
    if (!collect(worker, error))
        return false;
    double device_seconds = fmax(clock_now() - wait_began, candidates->ended - candidates->began);
    double rest_until = plan_rest(worker);

    // The device gets its next search before the host checks this one. Even if that fails, the shares count.
    enum claim claim = CLAIM_GRANTED;
    bool queued = rest_until > clock_now() || worker_search_queue(worker, &claim, error);
    struct check_result checked = searcher_check(searcher, post_share, worker);
    uint32_t nonces = candidates->cut_short ? 0 : searcher->collected.search.count;
    double seconds = worker_count_search(worker, nonces, &checked);
    *is_trusted = result_check_update(&worker->result_check, &worker->device, &searcher->collected.search,
                                      &checked, clock_now());
    if (!queued)
        return false;
    if (worker->device.is_gpu && nonces == searcher->solver->batch &&
        !slowdown_check(&worker->slowdown, seconds, device_seconds, worker->settings.gpu_timeout, error))
        return false;
    if (rest_until > clock_now() && !worker->interrupted)
        nonces_wait(worker->shared->nonces, generation, rest_until - clock_now());
    return true;
}
