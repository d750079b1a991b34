#include "daemon/status/history.h"

#include "tests/suite.h"

START_TEST(merging_points_loses_no_work)
{
    struct history history;
    uint64_t seed = 1;
    double now = 100, work = 0;
    history_start(&history, now);
    while (now < 20 * 3600) {
        double seconds = (double)(draw(&seed) % 50 ? 1 + draw(&seed) % 20 : 9000) / 10;
        double rate = (double)(draw(&seed) % 100);
        history_add(&history, rate, now += seconds);
        work += rate * seconds;
    }
    for (size_t i = 0; i < history.count; i++)
        work -= history.rates[i] * history.step;
    ck_assert_double_eq_tol(work, history.work, 1e-3);
    ck_assert_double_eq_tol((double)history.count * history.step + history.seconds, now - 100, 1e-3);
}
END_TEST

START_TEST(it_ends_up_holding_the_last_day)
{
    struct history history;
    history_start(&history, 0);
    history_add(&history, 1, 5 * 86400);
    history_add(&history, 2, 6 * 86400);
    ck_assert(history.count == HISTORY_POINTS && history.rates[0] == 1);
    ck_assert(history.rates[HISTORY_POINTS - (int)(86000 / history.step)] == 2);
}
END_TEST

SUITE("history", merging_points_loses_no_work, it_ends_up_holding_the_last_day)
