#include "daemon/status/pool_stats.h"

#include "tests/suite.h"

static struct pool_stats stats;
static double now = 500;

// A verdict in the middle of every ten seconds.
static void submit(unsigned minutes, enum outcome outcome, double work)
{
    for (unsigned i = 0; i < 6 * minutes; i++) {
        pool_stats_add_verdict(&stats, &(struct verdict){.outcome = outcome, .work = work}, now + 5);
        now += 10;
    }
}

START_TEST(the_hours_rate_forgets_older_shares)
{
    pool_stats_set_algo(&stats, algo_find("beamhash3"), now);
    ck_assert_double_eq(pool_stats_hour_rate(&stats, now), 0);
    submit(10, OUTCOME_ACCEPTED, 1000);
    ck_assert_double_eq(pool_stats_hour_rate(&stats, now), 100);
    submit(110, OUTCOME_ACCEPTED, 1000);
    submit(30, OUTCOME_STALE, 1000);
    ck_assert_double_eq(pool_stats_hour_rate(&stats, now), 50);
    ck_assert_double_eq(pool_stats_rate(&stats, now), 80);
    ck_assert_double_eq(pool_stats_hour_rate(&stats, now + 1800), 0);
}
END_TEST

START_TEST(another_algorithm_keeps_the_counts_but_not_the_work)
{
    pool_stats_set_algo(&stats, algo_find("sha256d"), now);
    submit(1, OUTCOME_ACCEPTED, 1e12);
    pool_stats_set_algo(&stats, algo_find("beamhash3"), now);
    submit(1, OUTCOME_ACCEPTED, 1000);
    ck_assert(pool_stats_rate(&stats, now) == 100 && pool_stats_hour_rate(&stats, now) == 100);
    ck_assert_uint_eq(stats.shares.accepted, 12);
}
END_TEST

SUITE("pool stats", the_hours_rate_forgets_older_shares, another_algorithm_keeps_the_counts_but_not_the_work)
