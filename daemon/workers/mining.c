#include "daemon/workers/mining.h"

#include "daemon/system/log.h"
#include "daemon/workers/worker_recovery.h"
#include "daemon/workers/worker_search.h"
#include "daemon/workers/worker_setup.h"
#include "gpu/base/clock.h"

enum { RETRY_SECONDS_LEAST = 30, RETRY_SECONDS_MOST = 600 };

// How long an idle worker sleeps at most. A job whose time rolls gets new nonces without waking anybody.
static const double idle_seconds = 1, out_of_nonces_seconds = 0.05;

// Work that the device could not do, although it had no fault. It is tried again later, since whatever took
// the card's memory may be gone by then.
struct setback {
    struct puzzle puzzle;
    struct error error;
    bool is_job_too_large; // the device could mine smaller jobs
    double until, pause;
};

struct mining {
    struct worker *worker;
    struct recovery recovery;
    struct setback setback;
    struct puzzle wanted; // the current job's; without one, a blank puzzle of the configured algorithm
};

static void note_setback(struct mining *mining, const struct error *error, bool is_job_too_large)
{
    struct setback *setback = &mining->setback;
    log_error("%s: %s", device_title(&mining->worker->device).text, error->text);
    setback->puzzle = mining->wanted;
    setback->error = *error;
    setback->is_job_too_large = is_job_too_large;
    setback->pause = LESSER(GREATER(2 * setback->pause, RETRY_SECONDS_LEAST), RETRY_SECONDS_MOST);
    setback->until = clock_now() + setback->pause;
}

static bool setback_applies(const struct setback *setback, const struct job *job)
{
    if (clock_now() >= setback->until)
        return false;
    if (!job)
        return !setback->is_job_too_large;
    const struct algo *algo = job->puzzle.algo;
    return algo == setback->puzzle.algo && job->puzzle.epoch >= setback->puzzle.epoch &&
           (!algo->gpu_bytes || algo->gpu_bytes(&job->puzzle) >= algo->gpu_bytes(&setback->puzzle));
}

static bool prepare(struct mining *mining, bool has_job, struct error *error)
{
    struct worker *worker = mining->worker;
    const struct puzzle *wanted = &mining->wanted;
    // This comes first, so that a job that cannot fit costs the card neither time nor its present solver.
    if (has_job && !searcher_check_room(worker->searcher, wanted, error)) {
        note_setback(mining, error, true);
        return true;
    }
    bool is_retarget = searcher_need(worker->searcher, wanted) == NEED_RETARGET;
    if (!worker_setup_test(worker, wanted->algo, error))
        return false;
    if (!has_job && algo_needs_job(wanted->algo)) {
        worker_drop_solver(worker);
    } else if (worker_setup_solver(worker, wanted, error)) {
        mining->setback.until = mining->setback.pause = 0;
        log_line(is_retarget ? LEVEL_DEBUG : LEVEL_INFO, "%s: ready for %s: layout %s, %zu MiB",
                 worker->device.label, wanted->algo->title, worker->stats.layout,
                 worker->stats.memory_bytes / MIB);
    } else if (error->kind == ERROR_NO_ROOM && algo_needs_job(wanted->algo)) {
        note_setback(mining, error, true);
        worker_drop_solver(worker);
        return true;
    } else {
        return false;
    }
    recovery_note_ready(worker, &mining->recovery);
    return true;
}

static bool needs_preparing(const struct mining *mining, const struct job *job)
{
    const struct worker *worker = mining->worker;
    if (job)
        return !job->withdrawn && searcher_need(worker->searcher, &job->puzzle) != NEED_NOTHING;
    if (algo_needs_job(mining->wanted.algo))
        return worker->device.is_gpu && !worker->tested;
    return !worker->searcher->solver;
}

static bool prepare_or_wait(struct mining *mining, uint64_t generation, enum claim claim, struct error *error)
{
    struct worker *worker = mining->worker;
    const struct setback *setback = &mining->setback;
    double posted_at = nonces_posted_at(worker->shared->nonces);
    struct job *job = nonces_job(worker->shared->nonces);
    bool has_job = job != NULL, is_set_back = setback_applies(setback, job);
    mining->wanted = job ? job->puzzle : puzzle_blank(worker->settings.algo);
    bool must_prepare = needs_preparing(mining, job);
    job_release(job);
    if (must_prepare && !is_set_back && !worker->hot)
        return prepare(mining, has_job, error);

    if (is_set_back)
        worker_enter_unusable(worker, setback->is_job_too_large ? posted_at : 0, setback->error.text);
    else if (worker->hot)
        worker_enter(worker, WORKER_HOT, "it is paused for heat");
    else if (claim == CLAIM_EMPTY)
        worker_enter(worker, WORKER_WAITING, "the job has no nonces left");
    else
        worker_enter(worker, WORKER_WAITING, "there is no job");
    nonces_wait(worker->shared->nonces, generation,
                claim == CLAIM_EMPTY ? out_of_nonces_seconds : idle_seconds);
    return proxy_check_idle(worker->proxy, error);
}

static bool take_step(struct mining *mining, uint64_t generation, struct error *error)
{
    struct worker *worker = mining->worker;
    enum claim claim;
    if (!worker_search_queue(worker, &claim, error))
        return false;
    if (!worker->searcher->in_flight)
        return worker->interrupted || prepare_or_wait(mining, generation, claim, error);

    bool is_trusted;
    if (!worker_search_finish(worker, generation, &is_trusted, error))
        return false;
    recovery_note_search(worker, &mining->recovery);
    if (!is_trusted) {
        log_info("%s: testing the device and building its solver again", worker->device.label);
        worker_enter(worker, WORKER_STARTING, "its results were wrong or missing");
        worker->tested = NULL;
        worker_drop_solver(worker);
    }
    return true;
}

static void handle_failure(struct mining *mining, const struct error *error)
{
    struct worker *worker = mining->worker;
    if (error->kind == ERROR_DEVICE_LOST) {
        recovery_after_fault(worker, &mining->recovery, error);
    } else if (error->kind != ERROR_CANCELLED) {
        note_setback(mining, error, false);
        worker_enter_unusable(worker, 0, error->text);
        worker_end_process(worker);
    } else if (!proxy_is_open(worker->proxy) || worker->searcher->in_flight) {
        worker_end_process(worker);
    }
}

void mining_routine(struct worker *worker)
{
    struct mining mining = {.worker = worker};
    recovery_begin(worker, &mining.recovery);
    for (;;) {
        uint64_t generation = nonces_generation(worker->shared->nonces);
        if (worker_take_reload(worker))
            mining.setback.until = mining.setback.pause = 0;
        if (worker->stopping && !worker->searcher->in_flight)
            return;
        struct error error;
        if (!take_step(&mining, generation, &error))
            handle_failure(&mining, &error);
    }
}
