// The rests of a worker's own search loop, on a simulated card and a simulated clock.
#include <dlfcn.h>
#include <math.h>

#include "daemon/workers/worker_search.h"
#include "tests/suite.h"

struct outcome {
    double idle;         // the card's
    double longest_lead; // from a launch to its start
    unsigned wakes;
};

static struct {
    struct solver solver;
    struct candidates searches[SOLVER_DEPTH_MAX];
    unsigned launched, collected;
    double search_seconds, free_at;
    double stall_seconds; // are added to the next search alone
} card;

static double now; // 0 in the tests of other files, which have the real clock
static double wake_lateness;
static struct outcome outcome;
static struct worker worker;

static void sleep_until(double time)
{
    if (time > now) {
        now = time + wake_lateness;
        outcome.wakes++;
    }
}

// These two take the place of libuv's in the whole test program.
uint64_t uv_hrtime(void)
{
    struct timespec real;
    clock_gettime(CLOCK_MONOTONIC, &real);
    return now ? (uint64_t)ceil(now * 1e9) : (uint64_t)real.tv_sec * 1000000000 + real.tv_nsec;
}

int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout)
{
    if (!now)
        return ((__typeof__(uv_cond_timedwait) *)dlsym(RTLD_NEXT, "uv_cond_timedwait"))(cond, mutex, timeout);
    sleep_until(now + (double)timeout / 1e9);
    return UV_ETIMEDOUT;
}

static bool queue(struct solver *solver, const struct search *search, struct error *error)
{
    (void)solver, (void)search, (void)error;
    double began = fmax(now, card.free_at);
    outcome.idle += began - card.free_at;
    outcome.longest_lead = fmax(outcome.longest_lead, began - now);
    card.free_at = began + card.search_seconds + card.stall_seconds;
    card.stall_seconds = 0;
    card.searches[card.launched++ % SOLVER_DEPTH_MAX] =
        (struct candidates){.began = began, .ended = card.free_at};
    return true;
}

static bool collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    (void)solver, (void)error;
    *candidates = card.searches[card.collected++ % SOLVER_DEPTH_MAX];
    sleep_until(candidates->ended);
    return true;
}

static struct solver *create(const struct solver_setup *setup, void *context, struct error *error)
{
    (void)setup, (void)context, (void)error;
    static const struct solver_ops ops = {.queue = queue, .collect = collect};
    card.solver = (struct solver){.ops = &ops, .depth = SOLVER_DEPTH_MAX};
    return &card.solver;
}

static void start_worker(void)
{
    static struct worker_shared shared;
    now = 1;
    shared.nonces = nonces_create((struct nonce_rules){.from_zero = true});
    worker.shared = &shared;
    worker.device.is_gpu = true;
    worker.settings.gpu_timeout = INFINITY;
    uv_mutex_init(&worker.lock);
    worker.searcher = searcher_create(&(struct solver_setup){.device = &worker.device}, NULL);
    worker.searcher->create_solver = create;
    struct job *job = job_create(algo_find("sha256d"));
    ck_assert(searcher_prepare(worker.searcher, &job->puzzle, &(struct error){0}));
    nonces_post(shared.nonces, job, now);
    job_release(job);
}

// Searches of `count` nonces that take `seconds` each, on a host whose wakes come `lateness` late.
static struct outcome run(unsigned rounds, uint32_t count, double seconds, double lateness)
{
    if (!now)
        start_worker();
    card.solver.batch = count;
    card.search_seconds = seconds;
    wake_lateness = lateness;
    outcome = (struct outcome){0};
    while (rounds--) {
        enum claim claim;
        bool is_trusted;
        struct error error;
        ck_assert(
            worker_search_queue(&worker, &claim, &error) &&
            worker_search_finish(&worker, nonces_generation(worker.shared->nonces), &is_trusted, &error));
    }
    return outcome;
}

static struct outcome run_settled(uint32_t count, double seconds, double lateness)
{
    run(2000, count, seconds, lateness);
    return run(2000, count, seconds, lateness);
}

START_TEST(a_long_search_is_queued_just_in_time_and_collected_as_it_ends)
{
    run_settled(1, 0.030, 0);
    ck_assert_double_eq(outcome.idle, 0);
    ck_assert_double_eq_tol(outcome.longest_lead, 0.00025, 1e-7);
    ck_assert_uint_eq(outcome.wakes, 4000);
}
END_TEST

START_TEST(a_short_search_is_queued_just_in_time_with_one_wake)
{
    run_settled(1, 0.007, 0);
    ck_assert_double_eq(outcome.idle, 0);
    ck_assert_double_eq_tol(outcome.longest_lead, 0.00025, 1e-7);
    ck_assert_uint_eq(outcome.wakes, 2000);
}
END_TEST

START_TEST(searches_shorter_than_the_lead_fill_the_queue)
{
    ck_assert_double_eq(run_settled(1, 0.0007, 0.003).idle, 0);
    ck_assert_uint_eq(pacing_depth(&worker.pacing), SOLVER_DEPTH_MAX);
}
END_TEST

START_TEST(a_slow_host_gets_a_longer_lead_until_it_recovers)
{
    ck_assert_double_lt(run_settled(1, 0.007, 0.003).idle, 2000 * 0.007 * 1e-4);
    ck_assert_double_eq_tol(run_settled(1, 0.007, 0).longest_lead, 0.00025, 1e-7);
}
END_TEST

START_TEST(a_card_that_speeds_up_waits_once)
{
    run_settled(1, 0.030, 0);
    ck_assert_double_le(run(2000, 1, 0.010, 0).idle, 0.020);
    ck_assert_double_eq(run(2000, 1, 0.010, 0).idle, 0);
}
END_TEST

START_TEST(a_stall_does_not_lengthen_the_rests)
{
    run_settled(1, 0.010, 0);
    for (unsigned before = 0; before < 8; before++) {
        run(before, 1, 0.010, 0);
        card.stall_seconds = 10;
        ck_assert_double_eq(run(10, 1, 0.010, 0).idle, 0);
    }
}
END_TEST

START_TEST(the_card_never_waits_when_searches_change_size)
{
    run_settled(100, 0.020, 0);
    ck_assert_double_eq(run(20, 50, 0.010, 0).idle, 0);
    ck_assert_double_eq(run(20, 100000, 0.030, 0).idle, 0);
    ck_assert_double_eq_tol(run(20, 100000, 0.030, 0).longest_lead, 0.00025, 1e-7);
}
END_TEST

START_TEST(the_short_end_of_a_range_does_not_lengthen_the_queue)
{
    run_settled(1000, 0.030, 0);
    run(1, 100, 0.003, 0);
    ck_assert_double_eq_tol(run(20, 1000, 0.030, 0).longest_lead, 0.00025, 1e-7);
}
END_TEST

SUITE("launch_pacing", a_long_search_is_queued_just_in_time_and_collected_as_it_ends,
      a_short_search_is_queued_just_in_time_with_one_wake, searches_shorter_than_the_lead_fill_the_queue,
      a_slow_host_gets_a_longer_lead_until_it_recovers, a_card_that_speeds_up_waits_once,
      a_stall_does_not_lengthen_the_rests, the_card_never_waits_when_searches_change_size,
      the_short_end_of_a_range_does_not_lengthen_the_queue)
