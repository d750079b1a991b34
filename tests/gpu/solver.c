// The choice among layouts, with solvers that only move a clock on.
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "gpu/solver.h"
#include "tests/suite.h"

struct fake {
    struct solver solver;
    uint64_t milliseconds; // a search; 0 where it fails
    unsigned queued;
};

static uint64_t nanoseconds;
static unsigned alive, made;
static char said[512];

uint64_t uv_hrtime(void)
{
    return nanoseconds;
}

static struct solver *create(const struct solver_setup *setup, size_t mib, uint64_t milliseconds,
                             struct error *error)
{
    ck_assert_msg(alive == 0, "two layouts hold the card's memory at once");
    if (setup->memory_limit && setup->memory_limit < mib * MIB) {
        fail(error, "needs %zu MiB", mib);
        return NULL;
    }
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

static bool collect(struct solver *solver, struct findings *findings, struct error *error)
{
    struct fake *fake = (struct fake *)solver;
    ck_assert_uint_gt(fake->queued--, 0);
    *findings = (struct findings){0};
    nanoseconds += fake->milliseconds * 1000000;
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
    static const struct solver_ops name = {create_##name, queue, collect, destroy};

FAKE(large, 5000, 9)
FAKE(quick, 4000, 7)
FAKE(small, 3000, 12)
FAKE(broken, 3000, 0)

const struct solver_kind solver_kinds[] = {
    {"beamhash3", true, "large", &large},
    {"beamhash3", false, "host", &small},
    {"beamhash3", true, "quick", &quick},
    {"beamhash1", true, "broken", &broken},
    {"beamhash1 beamhash2 beamhash3", true, "small", &small},
    {"equihash48_5", false, "host", &small},
    {0},
};

static void say(void *context, const char *text)
{
    (void)context;
    snprintf(said, sizeof said, "%s", text);
}

static bool never(void *context)
{
    (void)context;
    return false;
}

// The layout that was chosen, or the error.
static const char *choice(const char *algo, bool is_gpu, const char *layout, size_t limit_mib)
{
    static struct error error;
    struct solver_setup setup = {.algo = algo_find(algo),
                                 .device = &(struct device){.is_gpu = is_gpu},
                                 .layout = layout,
                                 .memory_limit = limit_mib * MIB,
                                 .cancelled = never,
                                 .say = say};
    made = 0;
    struct solver *solver = solver_create(&setup, &error);
    const char *chosen = solver ? solver->layout : error.text;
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
    ck_assert_str_eq(choice("beamhash3", true, NULL, 2000), "needs 3000 MiB");
}
END_TEST

START_TEST(a_named_or_only_layout_is_not_timed)
{
    ck_assert_str_eq(choice("beamhash3", true, "LARGE", 0), "large");
    ck_assert_uint_eq(made, 1);
    ck_assert_str_eq(choice("beamhash3", true, "large", 3600), "needs 5000 MiB");
    ck_assert_str_eq(choice("beamhash2", true, "large", 0), "small");
    ck_assert_str_eq(choice("beamhash3", false, NULL, 0), "host");
    ck_assert_uint_eq(made, 1);
    ck_assert_uint_eq(nanoseconds, 0);
}
END_TEST

START_TEST(an_algorithm_without_a_kernel_points_to_the_cpu)
{
    ck_assert_ptr_nonnull(strstr(choice("equihash48_5", true, NULL, 0), "-d cpu"));
}
END_TEST

SUITE("layouts", takes_the_fastest_layout_and_says_why, passes_over_layouts_that_do_not_fit_or_work,
      names_the_least_need_where_none_fits, a_named_or_only_layout_is_not_timed,
      an_algorithm_without_a_kernel_points_to_the_cpu)
