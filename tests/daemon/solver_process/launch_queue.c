// When a solver process launches and collects its searches, on a simulated card and a simulated clock.
#include <math.h>

#include "daemon/solver_process/launch_queue.h"
#include "tests/daemon/simulated_clock.h"
#include "tests/suite.h"

enum { SUPPLY = 10 };

struct outcome {
    double idle;         // the card's
    double longest_lead; // from a launch to its start
    unsigned wakes, deepest;
};

// A search's first header byte is its name, and its nonce holds the seconds that it takes.
static struct {
    struct solver solver;
    struct candidates searches[SOLVER_DEPTH_MAX];
    unsigned launched, collected;
    double free_at;
    double stall_seconds; // are added to the next search alone
    bool fails;
    char names[SUPPLY + 1]; // of the first searches that were launched
} card;

static double wake_lateness;
static struct outcome outcome;
static struct launch_queue queue;

static void sleep_until(double time)
{
    if (time > simulated_now) {
        simulated_now = time + wake_lateness;
        outcome.wakes++;
    }
}

static bool launch(struct solver *solver, const struct search *search, struct error *error)
{
    (void)solver, (void)error;
    ck_assert(!card.fails);
    double seconds, began = fmax(simulated_now, card.free_at);
    memcpy(&seconds, search->puzzle.nonce, sizeof seconds);
    outcome.idle += began - card.free_at;
    outcome.longest_lead = fmax(outcome.longest_lead, began - simulated_now);
    card.free_at = began + seconds + card.stall_seconds;
    card.stall_seconds = 0;
    if (card.launched < SUPPLY)
        card.names[card.launched] = (char)search->puzzle.header[0];
    card.searches[card.launched++ % SOLVER_DEPTH_MAX] =
        (struct candidates){.began = began, .ended = card.free_at};
    outcome.deepest = GREATER(outcome.deepest, card.launched - card.collected);
    return true;
}

static bool collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    (void)solver;
    ck_assert_uint_lt(card.collected, card.launched);
    *candidates = card.searches[card.collected++ % SOLVER_DEPTH_MAX];
    sleep_until(candidates->ended);
    return !card.fails || fail(error, "it fell off the bus");
}

static void start(bool overlaps)
{
    static const struct solver_ops ops = {.queue = launch, .collect = collect};
    simulated_now = 1;
    card.solver = (struct solver){.ops = &ops, .depth = SOLVER_DEPTH_MAX, .overlaps = overlaps};
    queue.solver = &card.solver;
}

static void add(char name, uint32_t count, double seconds)
{
    struct search search = {.puzzle.header = {(uint8_t)name}, .count = count};
    memcpy(search.puzzle.nonce, &seconds, sizeof seconds);
    launch_queue_add(&queue, &search);
}

static void add_named(const char *names)
{
    for (; *names; names++)
        add(*names, 1, 0.030);
}

static bool step(struct candidates *found)
{
    sleep_until(launch_queue_due(&queue));
    return launch_queue_step(&queue, found);
}

// Steps until nothing is left to do. Returns a letter for each answer: Results, Withdrawn or Failed.
static const char *answers(void)
{
    static char letters[SUPPLY + 1];
    size_t count = 0;
    for (struct candidates found; isfinite(launch_queue_due(&queue));)
        if (step(&found))
            letters[count++] = queue.has_failed ? 'F' : found.cut_short ? 'W' : 'R';
    letters[count] = '\0';
    return letters;
}

// Adds `rounds` searches of `count` nonces that take `seconds` each, as fast as the queue answers, on a host
// whose wakes come `lateness` late.
static struct outcome run(unsigned rounds, uint32_t count, double seconds, double lateness)
{
    if (!queue.solver)
        start(false);
    wake_lateness = lateness;
    outcome = (struct outcome){0};
    while (rounds--) {
        add(0, count, seconds);
        while (queue.added - queue.answered == SUPPLY)
            step(&(struct candidates){0});
    }
    return outcome;
}

static struct outcome run_settled(uint32_t count, double seconds, double lateness)
{
    run(2000, count, seconds, lateness);
    return run(2000, count, seconds, lateness);
}

START_TEST(a_long_search_is_launched_just_in_time_and_collected_as_it_ends)
{
    run_settled(1, 0.030, 0);
    ck_assert_double_eq(outcome.idle, 0);
    ck_assert_double_eq_tol(outcome.longest_lead, 0.00025, 1e-7);
    ck_assert_uint_eq(outcome.wakes, 4000);
}
END_TEST

START_TEST(a_short_search_is_launched_just_in_time_with_one_wake)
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
    ck_assert_uint_eq(outcome.deepest, SOLVER_DEPTH_MAX);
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
    ck_assert_double_eq(run(2 * SUPPLY, 100000, 0.030, 0).idle, 0);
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

START_TEST(a_card_that_waits_for_the_daemon_keeps_its_short_lead)
{
    start(false);
    for (unsigned search = 0; search < 8; search++) {
        simulated_now += 0.001;
        add(0, 1, 0.007);
        queue.awaited++;
        ck_assert_str_eq(answers(), "R");
    }
    run(2 * SUPPLY, 1, 0.007, 0);
    ck_assert_double_eq_tol(run(20, 1, 0.007, 0).longest_lead, 0.00025, 1e-7);
}
END_TEST

START_TEST(withdrawn_searches_never_run_and_are_answered_in_their_turn)
{
    start(false);
    add_named("abcd");
    step(&(struct candidates){0});
    step(&(struct candidates){0});
    launch_queue_withdraw(&queue);
    add_named("ef");
    ck_assert_str_eq(answers(), "RRWWR");
    ck_assert_str_eq(card.names, "abef");
}
END_TEST

START_TEST(a_solver_with_room_is_collected_from_only_when_the_daemon_waits)
{
    start(true);
    add_named("ab");
    ck_assert_str_eq(answers(), "");
    add_named("c");
    ck_assert_str_eq(answers(), "R");
    queue.awaited = 1;
    ck_assert_str_eq(answers(), "");
    queue.awaited = 2;
    ck_assert_str_eq(answers(), "R");
}
END_TEST

START_TEST(after_a_failure_the_solver_is_left_alone_and_every_search_is_answered)
{
    start(false);
    add_named("abcd");
    step(&(struct candidates){0});
    step(&(struct candidates){0});
    card.fails = true;
    ck_assert_str_eq(answers(), "FFFF");
    ck_assert_uint_eq(card.collected, 1);
    ck_assert_str_eq(queue.error.text, "it fell off the bus");
}
END_TEST

SUITE("launch_queue", a_long_search_is_launched_just_in_time_and_collected_as_it_ends,
      a_short_search_is_launched_just_in_time_with_one_wake, searches_shorter_than_the_lead_fill_the_queue,
      a_slow_host_gets_a_longer_lead_until_it_recovers, a_card_that_speeds_up_waits_once,
      a_stall_does_not_lengthen_the_rests, the_card_never_waits_when_searches_change_size,
      the_short_end_of_a_range_does_not_lengthen_the_queue,
      a_card_that_waits_for_the_daemon_keeps_its_short_lead,
      withdrawn_searches_never_run_and_are_answered_in_their_turn,
      a_solver_with_room_is_collected_from_only_when_the_daemon_waits,
      after_a_failure_the_solver_is_left_alone_and_every_search_is_answered)
