#include "daemon/workers/worker.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/device_selection.h"
#include "daemon/health/result_check.h"
#include "daemon/system/log.h"
#include "daemon/system/thread.h"
#include "daemon/workers/launch_pacing.h"
#include "daemon/workers/solver_setup.h"
#include "gpu/base/clock.h"
#include "gpu/known_answer.h"

enum { WARMING_SEARCHES = 2, RETRY_SECONDS_LEAST = 30, RETRY_SECONDS_MOST = 600 };

struct worker {
    struct worker_shared *shared;
    const struct device *device;
    unsigned number;
    uv_thread_t thread;
    atomic_bool stopping, hot;
    _Atomic(struct job *) cancellable; // the job of the search that the CPU is at
    atomic_uint_fast64_t signs_of_life;

    // Guards the next three, which only the worker's thread writes. It is never held over a solver's call.
    uv_mutex_t lock;
    struct worker_stats stats;
    double searching_since; // the time up to which `stats.seconds` counts
    struct error fault;

    // The thread's own.
    struct searcher *searcher;
    const struct algo *tested;
    double benched_until;
    struct {
        const struct algo *algo;
        unsigned epoch;
        double until, pause;
    } unfit; // the work that it could not prepare for
    struct result_check result_check;
    struct launch_pacing pacing;
    double begun_job_posted_at;
};

// The lock is held.
static double count_time(struct worker *worker)
{
    double now = clock_now(), elapsed = now - worker->searching_since;
    worker->searching_since = now;
    if (worker->stats.state == WORKER_MINING)
        worker->stats.seconds += elapsed;
    return elapsed;
}

static void enter(struct worker *worker, enum worker_state state)
{
    if (worker->stats.state == state)
        return;
    uv_mutex_lock(&worker->lock);
    count_time(worker);
    worker->stats.state = state;
    worker->stats.steps++;
    uv_mutex_unlock(&worker->lock);
}

static bool give_up(struct worker *worker, const struct error *error)
{
    uv_mutex_lock(&worker->lock);
    worker->fault = *error;
    worker->stats.fault_order = ++worker->shared->faults;
    worker->stats.state = WORKER_LOST;
    uv_mutex_unlock(&worker->lock);
    return false;
}

// A solver that is being built shows that it lives by asking this.
static bool is_cancelled(void *context)
{
    struct worker *worker = context;
    const struct job *job = worker->cancellable;
    worker->signs_of_life++;
    return worker->stopping || (job && job->withdrawn);
}

static void say(void *context, const char *text)
{
    struct worker *worker = context;
    worker->signs_of_life++;
    log_info("%s: %s", worker->device->label, text);
}

// A card that merely refuses, as one does whose kernels the build lacks, must not stop the others.
static bool fail_to_start(struct worker *worker, const struct error *error)
{
    return error->kind == ERROR_DEVICE_LOST ? give_up(worker, error) : false;
}

static bool make_solver(struct worker *worker, const struct puzzle *puzzle, struct error *error)
{
    return searcher_prepare(worker->searcher, puzzle, error) || fail_to_start(worker, error);
}

static bool pass_test(struct worker *worker, const struct algo *algo, struct error *error)
{
    struct search search = known_search(algo);
    enter(worker, WORKER_STARTING);
    if (!make_solver(worker, &search.puzzle, error))
        return false;
    struct answer answer;
    if (!known_answer_test(worker->searcher, &answer, error)) {
        if (error->kind == ERROR_WRONG_RESULT)
            fail_as(error, ERROR_WRONG_RESULT,
                    "failed the known-answer test of %s with %s: take back any overclocking", algo->title,
                    error->text);
        return fail_to_start(worker, error);
    }
    log_debug("%s: passed the known-answer test of %s with %s", worker->device->label, algo->title,
              answer.text);
    worker->tested = algo;
    return true;
}

static bool warm_up(struct worker *worker, const struct puzzle *puzzle, struct error *error)
{
    struct search search = {.puzzle = *puzzle, .count = worker->searcher->solver->batch};
    struct check_result checked;
    for (unsigned i = 0; i < WARMING_SEARCHES; i++)
        if (!searcher_run(worker->searcher, &search, NULL, NULL, &checked, error))
            return fail_to_start(worker, error);
    return true;
}

static bool build_solver(struct worker *worker, const struct puzzle *puzzle, struct error *error)
{
    enter(worker, WORKER_PREPARING);
    if (searcher_need(worker->searcher, puzzle) != NEED_NOTHING && !make_solver(worker, puzzle, error))
        return false;
    if (worker->shared->measuring && worker->device->is_gpu && !warm_up(worker, puzzle, error))
        return false;
    const struct solver *solver = worker->searcher->solver;
    uv_mutex_lock(&worker->lock);
    worker->stats.solvers++;
    worker->stats.algo = puzzle->algo;
    worker->stats.layout = solver->layout;
    worker->stats.memory_bytes = solver->memory_bytes;
    worker->stats.pace = (struct pace){0};
    uv_mutex_unlock(&worker->lock);
    log_line(worker->shared->measuring ? LEVEL_DEBUG : LEVEL_INFO, "%s: ready for %s: layout %s, %zu MiB",
             worker->device->label, puzzle->algo->title, solver->layout, solver->memory_bytes / MIB);
    return true;
}

static void drop_solver(struct worker *worker)
{
    searcher_drop_solver(worker->searcher);
    uv_mutex_lock(&worker->lock);
    worker->stats.memory_bytes = 0;
    uv_mutex_unlock(&worker->lock);
}

// Without a job only the algorithm is known, which is not enough for a DAG.
static void prepare(struct worker *worker, const struct job *job)
{
    struct puzzle puzzle = job ? job->puzzle : puzzle_blank(worker->shared->algo);
    bool needs_test = worker->device->is_gpu && !worker->shared->measuring && worker->tested != puzzle.algo;
    struct error error;
    bool ready = !needs_test || pass_test(worker, puzzle.algo, &error);
    if (ready && !job && algo_needs_job(puzzle.algo))
        drop_solver(worker);
    else if (ready)
        ready = build_solver(worker, &puzzle, &error);
    if (ready)
        worker->unfit.until = worker->unfit.pause = 0;
    if (ready || worker->stopping || worker->stats.state == WORKER_LOST)
        return;

    log_error("%s: %s", device_title(worker->device).text, error.text);
    drop_solver(worker);
    worker->unfit.algo = puzzle.algo;
    worker->unfit.epoch = puzzle.epoch;
    // What took the card's memory may be gone by then.
    worker->unfit.pause = LESSER(GREATER(2 * worker->unfit.pause, RETRY_SECONDS_LEAST), RETRY_SECONDS_MOST);
    worker->unfit.until = clock_now() + worker->unfit.pause;
    enter(worker, WORKER_UNUSABLE);
}

static bool is_unfit_for(const struct worker *worker, const struct job *job)
{
    bool other_work =
        job && (job->puzzle.algo != worker->unfit.algo || job->puzzle.epoch < worker->unfit.epoch);
    return !other_work && clock_now() < worker->unfit.until;
}

static bool time_is_up(const struct worker *worker)
{
    return worker->shared->seconds && worker->stats.seconds >= worker->shared->seconds;
}

static bool has_room(const struct worker *worker)
{
    return searcher_has_room(worker->searcher, pacing_depth(&worker->pacing));
}

// Queues searches of the current job for as long as the solver suits it and has room. Returns whether the
// job has run out of nonces.
static bool fill_queue(struct worker *worker)
{
    struct searcher *searcher = worker->searcher;
    struct task task = {.job = nonces_job(worker->shared->nonces)};
    task.posted_at = nonces_posted_at(worker->shared->nonces);
    enum claim claim = CLAIM_GRANTED;
    while (task.job && searcher_need(searcher, &task.job->puzzle) == NEED_NOTHING && has_room(worker) &&
           !worker->hot && !worker->stopping && !time_is_up(worker)) {
        task.search.target = task.job->target;
        task.search.count = searcher_batch(searcher, &task.job->target);
        claim = nonces_claim(worker->shared->nonces, task.job, clock_now(), &task.spot, &task.search.count);
        if (claim != CLAIM_GRANTED)
            break;
        job_puzzle_at(task.job, task.spot, &task.search.puzzle);
        enter(worker, WORKER_MINING);
        struct error error;
        if (!searcher_queue(searcher, &task, &error)) {
            give_up(worker, &error);
            break;
        }
    }
    if (claim == CLAIM_RAN_OUT && !worker->shared->measuring)
        log_warning("job %s has run out of nonces, since the pool leaves few: waiting for more work",
                    task.job->id);
    job_release(task.job);
    return claim == CLAIM_RAN_OUT || claim == CLAIM_EMPTY;
}

static void post_share(void *context, const struct proof *proof, const struct hash256 *hash)
{
    struct worker *worker = context;
    const struct task *task = &worker->searcher->collected;
    if (!worker->shared->measuring && target_is_met(hash, &task->job->target))
        share_queue_put(worker->shared->shares,
                        &(struct share){task->job, task->spot, *proof, *hash, worker->number});
}

// tests/bench/new_job.py reads this line.
static void log_new_job(struct worker *worker)
{
    const struct searcher *searcher = worker->searcher;
    const struct candidates *candidates = &searcher->candidates;
    bool began_next = searcher->solver->overlaps && searcher->in_flight;
    const struct task *begun = began_next ? &searcher->tasks[searcher->oldest] : &searcher->collected;
    if (begun->posted_at != worker->begun_job_posted_at && !worker->shared->measuring)
        log_debug("%s: began job %s %.2f ms after it came, in a launch of %.2f ms", worker->device->label,
                  begun->job->id, 1e3 * (candidates->began - begun->posted_at),
                  1e3 * (candidates->ended - candidates->began));
    worker->begun_job_posted_at = begun->posted_at;
}

// The time until which the next search need not be queued.
static double plan_rest(struct worker *worker)
{
    const struct searcher *searcher = worker->searcher;
    pacing_note(&worker->pacing, searcher->collected.search.count, searcher->candidates.began,
                searcher->candidates.ended);
    uint64_t nonces;
    unsigned launched = searcher_launched(searcher, &nonces);
    return has_room(worker) ? pacing_due(&worker->pacing, launched, nonces) : 0;
}

static void finish_search(struct worker *worker, uint64_t generation)
{
    struct searcher *searcher = worker->searcher;
    struct error error;
    double wait_began = clock_now();
    worker->cancellable = worker->device->is_gpu ? NULL : searcher->tasks[searcher->oldest].job;
    bool collected = searcher_collect(searcher, &error);
    worker->cancellable = NULL;
    if (!collected) {
        give_up(worker, &error);
        return;
    }
    const struct candidates *candidates = &searcher->candidates;
    double device_seconds = fmax(clock_now() - wait_began, candidates->ended - candidates->began);
    double rest_until = 0;
    if (candidates->ended) {
        log_new_job(worker);
        rest_until = plan_rest(worker);
    }
    if (rest_until <= clock_now())
        fill_queue(worker);
    struct check_result checked = searcher_check(searcher, post_share, worker);

    uint32_t nonces = candidates->cut_short ? 0 : searcher->collected.search.count;
    struct worker_stats *stats = &worker->stats;
    uv_mutex_lock(&worker->lock);
    double elapsed = count_time(worker);
    stats->steps++;
    stats->nonces += nonces;
    stats->solutions += checked.valid;
    stats->invalid += checked.invalid;
    if (nonces == searcher->solver->batch)
        stats->pace = (struct pace){stats->pace.searches + 1, stats->pace.seconds + elapsed,
                                    stats->pace.device_seconds + device_seconds};
    uv_mutex_unlock(&worker->lock);
    if (!result_check_update(&worker->result_check, worker->device, &searcher->collected.search, &checked,
                             clock_now()) &&
        !worker->shared->measuring && stats->state != WORKER_LOST) {
        log_info("%s: testing the device and building its solver again", worker->device->label);
        worker->tested = NULL;
        enter(worker, WORKER_STARTING);
        drop_solver(worker);
    }
    double rest = rest_until - clock_now();
    if (rest > 0)
        nonces_wait(worker->shared->nonces, generation, rest);
}

// Nothing is in flight, and nothing could be queued.
static void prepare_or_wait(struct worker *worker, uint64_t generation, bool ran_out)
{
    struct job *job = nonces_job(worker->shared->nonces);
    bool unfit = is_unfit_for(worker, job);
    bool needs_solver =
        job && !job->withdrawn && searcher_need(worker->searcher, &job->puzzle) != NEED_NOTHING;
    if (needs_solver && !unfit && !worker->hot) {
        prepare(worker, job);
    } else {
        enter(worker, unfit ? WORKER_UNUSABLE : worker->hot ? WORKER_HOT : WORKER_WAITING);
        nonces_wait(worker->shared->nonces, generation, ran_out ? 0.05 : 1);
    }
    job_release(job);
}

static void sit_out(struct worker *worker)
{
    if (worker->stats.state != WORKER_BENCHED)
        return;
    for (;;) {
        uint64_t generation = nonces_generation(worker->shared->nonces);
        if (worker->stopping)
            return;
        if (clock_now() >= worker->benched_until)
            break;
        nonces_wait(worker->shared->nonces, generation, worker->benched_until - clock_now());
    }
    log_info("%s: has sat out its time, and starts again", device_title(worker->device).text);
}

static void work(void *argument)
{
    struct worker *worker = argument;
    const struct worker_shared *shared = worker->shared;
    sit_out(worker);
    if (!worker->stopping && !shared->measuring)
        prepare(worker, NULL);
    while (worker->stats.state != WORKER_LOST) {
        uint64_t generation = nonces_generation(shared->nonces);
        if (worker->stopping)
            break;
        bool ran_out = fill_queue(worker);
        if (worker->stats.state == WORKER_LOST)
            break;
        if (worker->searcher->in_flight)
            finish_search(worker, generation);
        else if (shared->measuring && (ran_out || time_is_up(worker)))
            break;
        else
            prepare_or_wait(worker, generation, ran_out);
    }
    if (worker->stats.state != WORKER_LOST)
        enter(worker, WORKER_WAITING);
    uv_mutex_lock(&worker->lock);
    worker->stats.finished = true;
    uv_mutex_unlock(&worker->lock);
    searcher_destroy(worker->searcher);
}

struct worker *worker_start(struct worker_shared *shared, const struct device *device, unsigned number,
                            double benched_seconds)
{
    struct worker *worker = must(calloc(1, sizeof *worker));
    worker->shared = shared;
    worker->device = device;
    worker->number = number;
    worker->benched_until = clock_now() + benched_seconds;
    worker->stats.state = benched_seconds > 0 ? WORKER_BENCHED : WORKER_STARTING;
    struct solver_setup setup = solver_setup_for(shared->config, device);
    worker->searcher = searcher_create(&setup, shared->datasets);
    worker->searcher->setup.cancelled = is_cancelled;
    worker->searcher->setup.say = say;
    worker->searcher->setup.context = worker;
    uv_mutex_init(&worker->lock);
    thread_start(&worker->thread, work, worker);
    return worker;
}

struct worker_stats worker_get_stats(struct worker *worker)
{
    uv_mutex_lock(&worker->lock);
    struct worker_stats stats = worker->stats;
    if (stats.state == WORKER_MINING)
        stats.seconds += clock_now() - worker->searching_since;
    else
        stats.steps += worker->signs_of_life;
    uv_mutex_unlock(&worker->lock);
    return stats;
}

struct error worker_fault(struct worker *worker)
{
    uv_mutex_lock(&worker->lock);
    struct error fault = worker->fault;
    uv_mutex_unlock(&worker->lock);
    return fault;
}

void worker_set_hot(struct worker *worker, bool hot)
{
    if (atomic_exchange(&worker->hot, hot) != hot)
        nonces_wake(worker->shared->nonces);
}

void worker_ask_to_stop(struct worker *worker)
{
    worker->stopping = true;
    nonces_wake(worker->shared->nonces);
}

void worker_destroy(struct worker *worker)
{
    uv_thread_join(&worker->thread);
    uv_mutex_destroy(&worker->lock);
    free(worker);
}
