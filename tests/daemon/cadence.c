// The worker's rests, on a simulated card.
#include "daemon/cadence.h"
#include "tests/suite.h"

#include <math.h>

static struct cadence cadence;

// Returns the time that the card stood idle.
static double run_searches(unsigned searches, uint32_t count, double seconds_each)
{
    double idle = 0;
    while (searches--) {
        double rest = cadence_rest(&cadence, count);
        idle += fmax(0, rest - seconds_each);
        cadence_note(&cadence, count, fmax(rest, seconds_each), fmax(0, seconds_each - rest));
    }
    return idle;
}

START_TEST(the_next_search_is_queued_just_before_the_card_needs_it)
{
    ck_assert_double_eq(run_searches(2000, 1, 0.030), 0);
    ck_assert_double_eq_tol(cadence_rest(&cadence, 1), 0.026, 1e-9);
}
END_TEST

START_TEST(short_searches_leave_no_rest)
{
    run_searches(20, 1, 0.003);
    ck_assert_double_eq(cadence_rest(&cadence, 1), 0);
}
END_TEST

START_TEST(a_card_that_speeds_up_waits_once)
{
    run_searches(20, 1, 0.030);
    ck_assert_double_eq_tol(run_searches(20, 1, 0.010), 0.016, 1e-9);
    ck_assert_double_eq_tol(cadence_rest(&cadence, 1), 0.006, 1e-9);
}
END_TEST

START_TEST(a_stall_does_not_lengthen_the_rests)
{
    for (unsigned before = 0; before < 600; before++) {
        cadence = (struct cadence){0};
        run_searches(before, 1, 0.010);
        run_searches(1, 1, 10);
        ck_assert_double_eq(run_searches(10, 1, 0.010), 0);
    }
}
END_TEST

START_TEST(a_smaller_search_gets_its_share_and_a_larger_one_is_timed_afresh)
{
    run_searches(20, 100, 0.020);
    ck_assert_double_eq_tol(cadence_rest(&cadence, 50), 0.006, 1e-9);
    ck_assert_double_eq(run_searches(20, 100000, 0.030), 0);
    ck_assert_double_eq_tol(cadence_rest(&cadence, 100000), 0.026, 1e-9);
}
END_TEST

SUITE("cadence", the_next_search_is_queued_just_before_the_card_needs_it, short_searches_leave_no_rest,
      a_card_that_speeds_up_waits_once, a_stall_does_not_lengthen_the_rests,
      a_smaller_search_gets_its_share_and_a_larger_one_is_timed_afresh)
