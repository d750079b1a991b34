// Hangs and crawls, on a clock that the test moves.
#include "daemon/health/watchdog.h"
#include "tests/suite.h"

enum { TIMEOUT = 60 };

static struct watchdog watchdog;
static struct worker_stats stats;
static struct error error;

// Returns the seconds that passed until the alarm, or 0 for none.
static unsigned stand_still(enum worker_state state, unsigned seconds)
{
    stats.state = state;
    stats.steps++;
    ck_assert(watchdog_check(&watchdog, &stats, 1, TIMEOUT, &error));
    for (unsigned second = 1; second <= seconds; second++)
        if (!watchdog_check(&watchdog, &stats, 1, TIMEOUT, &error))
            return second;
    return 0;
}

// Returns whether the card is still trusted.
static bool work(unsigned seconds, unsigned searches_a_second, double part_waiting)
{
    stats.state = WORKER_MINING;
    for (unsigned second = 0; second < seconds; second++) {
        stats.steps++;
        stats.pace.searches += searches_a_second;
        stats.pace.seconds += 1;
        stats.pace.device_seconds += part_waiting;
        if (!watchdog_check(&watchdog, &stats, 1, TIMEOUT, &error))
            return false;
    }
    return true;
}

START_TEST(only_busy_time_counts_towards_a_hang)
{
    const enum worker_state idle[] = {WORKER_WAITING, WORKER_HOT, WORKER_BENCHED, WORKER_UNUSABLE};
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        ck_assert_uint_eq(stand_still(idle[i], 10000), 0);
    ck_assert_uint_eq(stand_still(WORKER_MINING, TIMEOUT - 1), 0);
    ck_assert_uint_eq(stand_still(WORKER_MINING, 10000), TIMEOUT);
    ck_assert_str_eq(error.text, "it hangs, having finished no work in 60 s");
    ck_assert_uint_eq(stand_still(WORKER_PREPARING, 10000), 5 * TIMEOUT);
}
END_TEST

START_TEST(a_process_that_stood_still_is_no_hang)
{
    ck_assert(work(1, 100, 1));
    ck_assert(watchdog_check(&watchdog, &stats, 3600, TIMEOUT, &error));
}
END_TEST

START_TEST(a_card_at_a_few_percent_crawls_but_a_throttled_one_does_not)
{
    ck_assert(work(600, 100, 1));
    ck_assert(work(600, 30, 1));
    ck_assert(!work(2 * TIMEOUT, 3, 1));
    ck_assert_str_eq(error.text, "it crawls at 3.0% of its earlier speed");
}
END_TEST

START_TEST(a_slow_host_or_another_solver_is_no_crawl)
{
    ck_assert(work(600, 100, 1));
    ck_assert(work(600, 3, 0.03));
    stats.solvers++;
    stats.pace = (struct pace){0};
    ck_assert(work(600, 3, 1));
}
END_TEST

SUITE("watchdog", only_busy_time_counts_towards_a_hang, a_process_that_stood_still_is_no_hang,
      a_card_at_a_few_percent_crawls_but_a_throttled_one_does_not, a_slow_host_or_another_solver_is_no_crawl)
