// What a worker sends to its solver process, and when it rests, on a simulated clock.
#include <math.h>

#include "daemon/workers/worker_search.h"
#include "tests/daemon/scripted_child.h"
#include "tests/daemon/simulated_clock.h"
#include "tests/suite.h"

static struct worker_shared shared;
static struct worker worker = {.shared = &shared, .device.is_gpu = true, .settings.gpu_timeout = INFINITY};

static void post_job(uint8_t work)
{
    struct job *job = job_create(algo_find("sha256d"));
    job->puzzle.header[0] = work;
    nonces_post(shared.nonces, job, simulated_now);
    job_release(job);
}

// Returns the requests that it sent.
static const char *top_up(void)
{
    ck_assert(worker_search_queue(&worker, &(enum claim){0}, &(struct error){0}));
    return scripted_child_requests();
}

static void start(uint64_t nonce_limit)
{
    simulated_now = 1;
    shared.nonces = nonces_create((struct nonce_rules){.from_zero = true, .limit = nonce_limit});
    uv_mutex_init(&worker.lock);
    worker.searcher = scripted_child_start(&worker.proxy);
    post_job(0);
    ck_assert_str_eq(top_up(), "QQQQ");
}

// Returns the seconds that it took.
static double finish(void)
{
    double before = simulated_now;
    ck_assert(
        worker_search_finish(&worker, nonces_generation(shared.nonces), &(bool){0}, &(struct error){0}));
    return simulated_now - before;
}

// Each search ends just as the worker comes for it.
static void run(unsigned searches, double seconds)
{
    while (searches--) {
        simulated_now += seconds;
        scripted_child_send(&(struct reply){
            .kind = REPLY_FOUND, .found = {.began = simulated_now - seconds, .ended = simulated_now}});
        ck_assert_double_eq(finish(), 0);
        top_up();
    }
}

START_TEST(the_worker_rests_until_a_long_search_ends)
{
    start(0);
    run(4, 0.030);
    ck_assert_double_eq_tol(finish(), 0.030, 1e-6);
}
END_TEST

START_TEST(the_worker_rests_through_several_short_searches_but_never_through_its_supply)
{
    start(0);
    run(4, 0.007);
    ck_assert_double_eq_tol(finish(), 0.025, 1e-6);
    run(4, 0.001);
    double rest = finish();
    ck_assert(rest > 0.003 && rest < 0.001 * proxy_current_searches(worker.proxy) / 2);
}
END_TEST

START_TEST(a_new_job_takes_the_place_of_the_waiting_searches)
{
    start(0);
    ck_assert_str_eq(top_up(), "");
    post_job(1);
    ck_assert_str_eq(top_up(), "WQQQQ");
    scripted_child_send(&(struct reply){.kind = REPLY_FOUND, .found.cut_short = true});
    finish();
    ck_assert_uint_eq(worker.stats.nonces, 0);
    ck_assert_str_eq(top_up(), "");
}
END_TEST

START_TEST(searches_stay_where_a_new_job_has_no_nonces_left)
{
    start(4);
    post_job(0);
    ck_assert_str_eq(top_up(), "");
}
END_TEST

START_TEST(a_hot_card_gives_up_its_waiting_searches)
{
    start(0);
    worker.hot = true;
    ck_assert_str_eq(top_up(), "W");
}
END_TEST

SUITE("worker_search", the_worker_rests_until_a_long_search_ends,
      the_worker_rests_through_several_short_searches_but_never_through_its_supply,
      a_new_job_takes_the_place_of_the_waiting_searches, searches_stay_where_a_new_job_has_no_nonces_left,
      a_hot_card_gives_up_its_waiting_searches)
