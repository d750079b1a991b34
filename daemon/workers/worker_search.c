#include "daemon/workers/worker_search.h"

#include <math.h>

#include "daemon/system/log.h"
#include "gpu/base/clock.h"

// The searches that a GPU's solver process is kept supplied with. Short ones are collected several at a time,
// after a rest that uses up less than half of their supply.
enum { LONG_SEARCH_SUPPLY = 4, SHORT_SEARCH_SUPPLY = 12, SHORT_SEARCHES_A_REST = 4 };

// A share waits half of this on average, and may turn stale meanwhile.
static const double short_rest_seconds_most = 0.025;

bool worker_search_time_is_up(const struct worker *worker)
{
    return worker->shared->seconds && worker->stats.seconds >= worker->shared->seconds;
}

static bool is_supplied(const struct worker *worker)
{
    unsigned supply = search_times_are_short(&worker->times) ? SHORT_SEARCH_SUPPLY : LONG_SEARCH_SUPPLY;
    return proxy_current_searches(worker->proxy) >= supply;
}

static bool holds_other_job(const struct worker *worker, const struct job *job)
{
    return proxy_current_searches(worker->proxy) && searcher_newest(worker->searcher)->job != job;
}

static bool wants_search(const struct worker *worker, const struct job *job)
{
    return worker->searcher->in_flight < worker->searcher->solver->depth &&
           (!is_supplied(worker) || holds_other_job(worker, job));
}

static bool may_search(const struct worker *worker, const struct job *job)
{
    return job && !job->withdrawn && searcher_need(worker->searcher, &job->puzzle) == NEED_NOTHING &&
           !worker->hot && !worker->interrupted && !worker_search_time_is_up(worker);
}

bool worker_search_queue(struct worker *worker, enum claim *claim, struct error *error)
{
    struct nonce_allocator *nonces = worker->shared->nonces;
    struct task task = {.job = nonces_job(nonces)};
    task.posted_at = nonces_posted_at(nonces);
    bool queued = true, searches = may_search(worker, task.job);
    *claim = CLAIM_GRANTED;
    if (!searches)
        proxy_withdraw(worker->proxy);
    while (searches && queued && wants_search(worker, task.job)) {
        task.search.target = task.job->target;
        task.search.count = searcher_batch(worker->searcher, &task.job->target);
        *claim = nonces_claim(nonces, task.job, clock_now(), &task.start, &task.search.count);
        if (*claim != CLAIM_GRANTED)
            break;
        // Withdrawn nonces are never handed out again. So where the same work comes back as a new job with
        // none left, the old job's searches stay.
        if (holds_other_job(worker, task.job))
            proxy_withdraw(worker->proxy);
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

// tests/bench/new_job.py reads this line. Where searches overlap, a job's hashing begins in the search
// before.
static void log_new_job(struct worker *worker)
{
    const struct searcher *searcher = worker->searcher;
    const struct candidates *candidates = &searcher->candidates;
    const struct task *task = &searcher->collected;
    bool began_earlier = searcher->solver->overlaps && worker->last_began > task->posted_at;
    double began = began_earlier ? worker->last_began : candidates->began;
    if (task->posted_at != worker->begun_job_posted_at)
        log_debug("%s: began job %s %.2f ms after it came, in a launch of %.2f ms", worker->device.label,
                  task->job->shown_id, 1e3 * (began - task->posted_at),
                  1e3 * (candidates->ended - candidates->began));
    worker->begun_job_posted_at = task->posted_at;
    worker->last_began = candidates->began;
}

// After a long search the worker rests until the next should end, so that its shares go out at once.
static void plan_rest(struct worker *worker)
{
    const struct searcher *searcher = worker->searcher;
    const struct candidates *candidates = &searcher->candidates;
    search_times_note(&worker->times, searcher->collected.search.count, candidates->began, candidates->ended);
    if (!searcher->in_flight)
        return;
    // A new job's searches may be far smaller than the old one's.
    uint32_t oldest = searcher->tasks[searcher->oldest].search.count,
             newest = searcher_newest(searcher)->search.count;
    double seconds = search_times_expect(&worker->times, 1, LESSER(oldest, newest));
    worker->rest_until = search_times_are_short(&worker->times)
                             ? clock_now() + fmin(SHORT_SEARCHES_A_REST * seconds, short_rest_seconds_most)
                             : candidates->ended + seconds;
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
    *is_trusted = true;
    if (wait_began < worker->rest_until && is_supplied(worker) && !proxy_has_results(worker->proxy)) {
        nonces_wait(worker->shared->nonces, generation, worker->rest_until - wait_began);
        return true;
    }
    if (!collect(worker, error))
        return false;
    if (worker->device.is_gpu && candidates->cut_short)
        return true;
    double device_seconds = fmax(clock_now() - wait_began, candidates->ended - candidates->began);
    if (candidates->ended) {
        log_new_job(worker);
        plan_rest(worker);
    }

    struct check_result checked = searcher_check(searcher, post_share, worker);
    uint32_t nonces = candidates->cut_short ? 0 : searcher->collected.search.count;
    double seconds = worker_count_search(worker, nonces, &checked);
    *is_trusted = result_check_update(&worker->result_check, &worker->device, &searcher->collected.search,
                                      &checked, clock_now());
    return !worker->device.is_gpu || nonces != searcher->solver->batch ||
           slowdown_check(&worker->slowdown, seconds, device_seconds, worker->settings.gpu_timeout, error);
}
