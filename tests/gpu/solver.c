// The choice among layouts, with solvers that only report a time.
#include <stdio.h>
#include <stdlib.h>

#include "gpu/solver.h"
#include "tests/suite.h"

struct fake {
    struct solver solver;
    uint64_t milliseconds; // a search; 0 where it is refused, and 1 where it faults
    unsigned queued;
};

static unsigned alive, made, searches, searches_before_cancel;
static char said[512];

static struct solver *create(const struct solver_setup *setup, size_t mib, uint64_t milliseconds,
                             struct error *error)
{
    ck_assert_msg(alive == 0, "two layouts hold the card's memory at once");
    if (!solver_check_memory(setup, mib * MIB, SIZE_MAX, error))
        return NULL;
    struct fake *fake = must(malloc(sizeof *fake));
    *fake = (struct fake){.solver = {.depth = 2, .batch = 1}, .milliseconds = milliseconds};
    alive++;
    made++;
    return &fake->solver;
}

static bool queue(struct solver *solver, const struct search *search, struct error *error)
{
    (void)error;
    ck_assert_uint_lt(((struct fake *)solver)->queued++, solver->depth);
    ck_assert_uint_eq(search->count, solver->batch);
    return true;
}

static bool collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    struct fake *fake = (struct fake *)solver;
    ck_assert_uint_gt(fake->queued--, 0);
    // The host stalls for a second during one search in five, which the card spends idle.
    *candidates = (struct candidates){.began = 1, .ended = 1 + (double)fake->milliseconds / 1e3};
    candidates->ended += ++searches % 5 == 0 && fake->milliseconds == 7;
    if (fake->milliseconds == 1)
        return fail_as(error, ERROR_DEVICE_LOST, "an illegal address");
    return fake->milliseconds || fail(error, "the launch failed");
}

static void destroy(struct solver *solver)
{
    alive--;
    free(solver);
}

#define FAKE(name, mib, milliseconds)                                                                        \
    static struct solver *create_##name(const struct solver_setup *setup, struct error *error)               \
    {                                                                                                        \
        return create(setup, mib, milliseconds, error);                                                      \
    }                                                                                                        \
    static const struct solver_ops name = {create_##name, queue, collect, destroy, NULL};

FAKE(large, 5000, 9)
FAKE(quick, 4000, 7)
FAKE(small, 3000, 12)
FAKE(broken, 3000, 0)
FAKE(faulty, 3000, 1)

const struct solver_kind solver_kinds[] = {
    {"beamhash3", true, "large", &large},
    {"beamhash3", false, "host", &small},
    {"beamhash3", true, "quick", &quick},
    {"beamhash1", true, "broken", &broken},
    {"beamhash1 beamhash2 beamhash3", true, "small", &small},
    {"equihash144_5", true, "small", &small},
    {"equihash144_5", true, "large", &large},
    {"equihash192_7", true, "faulty", &faulty},
    {"equihash192_7", true, "small", &small},
    {"equihash48_5", false, "host", &small},
    {0},
};

static void say(void *context, const char *text)
{
    (void)context;
    snprintf(said, sizeof said, "%s", text);
}

static bool cancelled(void *context)
{
    (void)context;
    return searches_before_cancel && searches >= searches_before_cancel;
}

static struct error error_of_choice;

// The layout that was chosen, or the error.
static const char *choice(const char *algo, bool is_gpu, const char *layout, size_t limit_mib)
{
    struct solver_setup setup = {.algo = algo_find(algo),
                                 .device = &(struct device){.is_gpu = is_gpu},
                                 .layout = layout,
                                 .memory_limit = limit_mib * MIB,
                                 .cancelled = cancelled,
                                 .say = say};
    made = 0;
    struct solver *solver = solver_create(&setup, &error_of_choice);
    const char *chosen = solver ? solver->layout : error_of_choice.text;
    if (solver)
        solver->ops->destroy(solver);
    ck_assert_uint_eq(alive, 0);
    return chosen;
}

START_TEST(takes_the_fastest_layout_and_says_why)
{
    ck_assert_str_eq(choice("beamhash3", true, NULL, 0), "quick");
    ck_assert_str_eq(said, "chose layout quick (large 9.00 ms, quick 7.00 ms, small 12.00 ms)");
}
END_TEST

START_TEST(passes_over_layouts_that_do_not_fit_or_work)
{
    ck_assert_str_eq(choice("beamhash3", true, NULL, 3600), "small");
    ck_assert_ptr_nonnull(strstr(said, "quick does not fit"));
    ck_assert_str_eq(choice("beamhash1", true, NULL, 0), "small");
}
END_TEST

START_TEST(names_the_least_need_where_none_fits)
{
    ck_assert_ptr_nonnull(strstr(choice("beamhash3", true, NULL, 2000), "needs 3000 MiB"));
    ck_assert_ptr_nonnull(strstr(choice("equihash144_5", true, NULL, 2000), "needs 3000 MiB"));
    ck_assert_int_eq(error_of_choice.kind, ERROR_NO_ROOM);
}
END_TEST

START_TEST(a_fault_while_timing_is_a_fault)
{
    ck_assert_str_eq(choice("equihash192_7", true, NULL, 0), "an illegal address");
    ck_assert(error_of_choice.kind == ERROR_DEVICE_LOST && made == 1);
}
END_TEST

START_TEST(the_timing_can_be_cancelled)
{
    searches_before_cancel = 3;
    choice("beamhash3", true, NULL, 0);
    ck_assert(error_of_choice.kind == ERROR_CANCELLED && searches == 3);
}
END_TEST

START_TEST(a_named_or_only_layout_is_not_timed)
{
    ck_assert_str_eq(choice("beamhash3", true, "LARGE", 0), "large");
    ck_assert_uint_eq(made, 1);
    ck_assert_ptr_nonnull(strstr(choice("beamhash3", true, "large", 3600), "needs 5000 MiB"));
    ck_assert_str_eq(choice("beamhash2", true, "large", 0), "small");
    ck_assert_str_eq(choice("beamhash3", false, NULL, 0), "host");
    ck_assert_uint_eq(made, 1);
    ck_assert_uint_eq(searches, 0);
}
END_TEST

START_TEST(an_algorithm_without_a_kernel_points_to_the_cpu)
{
    ck_assert_ptr_nonnull(strstr(choice("equihash48_5", true, NULL, 0), "-d cpu"));
}
END_TEST

SUITE("layouts", takes_the_fastest_layout_and_says_why, passes_over_layouts_that_do_not_fit_or_work,
      names_the_least_need_where_none_fits, a_fault_while_timing_is_a_fault, the_timing_can_be_cancelled,
      a_named_or_only_layout_is_not_timed, an_algorithm_without_a_kernel_points_to_the_cpu)
