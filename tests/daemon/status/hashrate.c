#include "daemon/status/hashrate.h"

#include "tests/suite.h"

static struct hashrate hashrate;
static struct worker_stats stats;
static double now = 1000;

// Eight calls a second. The worker searches only in the state WORKER_MINING. Returns the last rate.
static double pass(enum worker_state state, unsigned seconds, uint64_t nonces_a_call,
                   uint64_t solutions_a_call)
{
    double rate = 0;
    stats.state = state;
    for (unsigned call = 0; call < 8 * seconds; call++) {
        now += 0.125;
        stats.seconds += state == WORKER_MINING ? 0.125 : 0;
        stats.nonces += nonces_a_call;
        stats.solutions += solutions_a_call;
        rate = hashrate_update(&hashrate, &stats, now);
    }
    return rate;
}

START_TEST(the_rate_is_of_verified_solutions_over_the_last_minute)
{
    stats.algo = algo_find("beamhash3");
    ck_assert_double_eq(pass(WORKER_PREPARING, 20, 0, 0), 0);
    ck_assert_double_eq(pass(WORKER_MINING, 1, 10, 20), 160);
    ck_assert_double_eq(pass(WORKER_MINING, 200, 10, 20), 160);
    ck_assert_double_eq(pass(WORKER_MINING, 30, 10, 0), 80);
    ck_assert_double_eq(pass(WORKER_MINING, 30, 10, 0), 0);
}
END_TEST

START_TEST(time_without_work_lowers_the_rate)
{
    static const enum worker_state pauses[] = {WORKER_HOT, WORKER_WAITING, WORKER_PREPARING, WORKER_LOST};
    stats.algo = algo_find("beamhash3");
    for (size_t i = 0; i < COUNT_OF(pauses); i++) {
        hashrate = (struct hashrate){0};
        stats = (struct worker_stats){.algo = stats.algo};
        pass(WORKER_MINING, 2, 10, 20);
        ck_assert_double_eq(pass(pauses[i], 14, 0, 0), pauses[i] == WORKER_LOST ? 0 : 160 * 2 / 16);
        ck_assert_double_eq(pass(WORKER_MINING, 4, 10, 20), 160.0 * 6 / 20);
    }
}
END_TEST

START_TEST(a_process_that_stood_still_counts_only_the_last_minute)
{
    stats.algo = algo_find("beamhash3");
    pass(WORKER_MINING, 100, 10, 20);
    now += 3600;
    ck_assert_double_eq_tol(pass(WORKER_MINING, 30, 10, 20), 80, 4);
}
END_TEST

START_TEST(another_algorithm_or_a_new_worker_starts_afresh)
{
    stats.algo = algo_find("beamhash3");
    pass(WORKER_MINING, 10, 10, 20);
    stats.algo = algo_find("sha256d");
    ck_assert_double_eq(pass(WORKER_PREPARING, 5, 0, 0), 0);
    ck_assert_double_eq(pass(WORKER_MINING, 2, 1000, 1), 8000);
    stats = (struct worker_stats){.algo = stats.algo};
    ck_assert_double_eq(pass(WORKER_MINING, 2, 500, 1), 4000);
}
END_TEST

SUITE("hashrate", the_rate_is_of_verified_solutions_over_the_last_minute, time_without_work_lowers_the_rate,
      a_process_that_stood_still_counts_only_the_last_minute, another_algorithm_or_a_new_worker_starts_afresh)
