// Four days of KawPow's periods, each compiled, loaded, searched and unloaded.
#include <stdio.h>
#include <uv.h>

#include "tests/on_card/card_case.h"

enum {
    PERIODS = 2000,
    SETTLING_PERIODS = 50,
    PERIODS_A_REPORT = 100,
    NONCES = 1024,
    PERIODS_A_HIT = 4,
    GROWTH_MAX = 4 * MIB
};

int cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);

struct usage {
    size_t host, card;
};

static struct usage usage_after(unsigned periods)
{
    struct usage usage;
    size_t free_bytes;
    ck_assert(uv_resident_set_memory(&usage.host) == 0 && cudaMemGetInfo(&free_bytes, &usage.card) == 0);
    usage.card -= free_bytes;
    printf("after %u periods: %zu KiB on the host, %zu KiB on the card\n", periods, usage.host / 1024,
           usage.card / 1024);
    fflush(stdout);
    return usage;
}

START_TEST(memory_stays_flat)
{
    struct search search = {puzzle_blank(algo_find("kawpow")), NONCES,
                            target_from_work(NONCES * PERIODS_A_HIT)};
    struct usage first = {0};
    unsigned hits = 0;
    for (unsigned period = 0; period < PERIODS; period++) {
        search.puzzle.height = (uint64_t)period * search.puzzle.algo->period_blocks;
        prepare_for(&search.puzzle);
        await_compiled(&search.puzzle);
        if (period == SETTLING_PERIODS)
            first = usage_after(period);
        else if (period % PERIODS_A_REPORT == 0)
            usage_after(period);
        hits += hits_of(&search);
    }
    struct usage last = usage_after(PERIODS);
    ck_assert_uint_ge(hits, PERIODS / PERIODS_A_HIT * 8 / 10);
    ck_assert_uint_le(last.host, first.host + GROWTH_MAX);
    ck_assert_uint_le(last.card, first.card + GROWTH_MAX);
}
END_TEST

SUITE("periods", memory_stays_flat)
