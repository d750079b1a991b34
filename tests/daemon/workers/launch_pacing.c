// The worker's rests, on a simulated card.
#include "daemon/workers/launch_pacing.h"
#include "gpu/solver.h"
#include "tests/suite.h"

#include <math.h>

static struct launch_pacing pacing;
static struct {
    double began, ended;
    uint32_t count;
} searches[SOLVER_DEPTH_MAX];
static unsigned launched, collected;
static double now, card_free_at;

struct outcome {
    double idle;         // the card's
    double longest_lead; // from a launch to its start
    unsigned wakes;
};

static void sleep_until(double time, double lateness, struct outcome *outcome)
{
    if (time > now) {
        now = time + lateness;
        outcome->wakes++;
    }
}

// The worker's loop, on a host whose wakes come `lateness` late.
static struct outcome run(unsigned rounds, uint32_t count, double seconds, double lateness)
{
    struct outcome outcome = {0};
    while (rounds--) {
        for (; launched - collected < pacing_depth(&pacing); launched++) {
            double began = fmax(now, card_free_at);
            outcome.idle += began - card_free_at;
            outcome.longest_lead = fmax(outcome.longest_lead, began - now);
            card_free_at = began + seconds;
            searches[launched % SOLVER_DEPTH_MAX].began = began;
            searches[launched % SOLVER_DEPTH_MAX].ended = card_free_at;
            searches[launched % SOLVER_DEPTH_MAX].count = count;
        }
        unsigned oldest = collected++ % SOLVER_DEPTH_MAX;
        sleep_until(searches[oldest].ended, lateness, &outcome);
        pacing_note(&pacing, searches[oldest].count, searches[oldest].began, searches[oldest].ended);
        uint64_t nonces = 0;
        for (unsigned i = collected; i < launched; i++)
            nonces += searches[i % SOLVER_DEPTH_MAX].count;
        if (launched - collected < pacing_depth(&pacing))
            sleep_until(pacing_due(&pacing, launched - collected, nonces), lateness, &outcome);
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
    struct outcome outcome = run_settled(1, 0.030, 0);
    ck_assert_double_eq(outcome.idle, 0);
    ck_assert_double_eq_tol(outcome.longest_lead, 0.00025, 1e-9);
    ck_assert_uint_eq(outcome.wakes, 4000);
}
END_TEST

START_TEST(a_short_search_is_queued_just_in_time_with_one_wake)
{
    struct outcome outcome = run_settled(1, 0.007, 0);
    ck_assert_double_eq(outcome.idle, 0);
    ck_assert_double_eq_tol(outcome.longest_lead, 0.00025, 1e-9);
    ck_assert_uint_eq(outcome.wakes, 2000);
}
END_TEST

START_TEST(searches_shorter_than_the_lead_fill_the_queue)
{
    ck_assert_double_eq(run_settled(1, 0.0007, 0.003).idle, 0);
    ck_assert_uint_eq(pacing_depth(&pacing), SOLVER_DEPTH_MAX);
}
END_TEST

START_TEST(a_slow_host_gets_a_longer_lead_until_it_recovers)
{
    ck_assert_double_lt(run_settled(1, 0.007, 0.003).idle, 2000 * 0.007 * 1e-4);
    ck_assert_double_eq_tol(run_settled(1, 0.007, 0).longest_lead, 0.00025, 1e-9);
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
    for (unsigned before = 0; before < 8; before++) {
        run(before, 1, 0.010, 0);
        run(1, 1, 10, 0);
        ck_assert_double_eq(run(10, 1, 0.010, 0).idle, 0);
    }
}
END_TEST

START_TEST(the_card_never_waits_when_searches_change_size)
{
    run_settled(100, 0.020, 0);
    ck_assert_double_eq(run(20, 50, 0.010, 0).idle, 0);
    ck_assert_double_eq(run(20, 100000, 0.030, 0).idle, 0);
    ck_assert_double_eq_tol(run(20, 100000, 0.030, 0).longest_lead, 0.00025, 1e-9);
}
END_TEST

START_TEST(the_short_end_of_a_range_does_not_lengthen_the_queue)
{
    run_settled(1000, 0.030, 0);
    run(1, 100, 0.003, 0);
    ck_assert_double_eq_tol(run(20, 1000, 0.030, 0).longest_lead, 0.00025, 1e-9);
}
END_TEST

SUITE("launch_pacing", a_long_search_is_queued_just_in_time_and_collected_as_it_ends,
      a_short_search_is_queued_just_in_time_with_one_wake, searches_shorter_than_the_lead_fill_the_queue,
      a_slow_host_gets_a_longer_lead_until_it_recovers, a_card_that_speeds_up_waits_once,
      a_stall_does_not_lengthen_the_rests, the_card_never_waits_when_searches_change_size,
      the_short_end_of_a_range_does_not_lengthen_the_queue)
