// The host solvers that are small enough for any machine. `make vectors` runs the others.
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/dataset.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

static size_t count_solutions(const char *joined)
{
    size_t count = 0;
    while (*joined)
        count += *joined++ == ' ';
    return count;
}

// The totals are those of an independent search that keeps every pair, so a silent loss shows here.
START_TEST(finds_every_solution_with_any_number_of_threads)
{
    const struct {
        const char *algo;
        uint8_t nonces;
        size_t solutions;
    } cases[] = {{"equihash48_5", 200, 162}, {"equihash96_5", 4, 7}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct puzzle puzzle = counting_puzzle(cases[i].algo);
        struct host_rig alone, several;
        size_t total = 0;
        host_rig_start(&alone, puzzle.algo, 1);
        host_rig_start(&several, puzzle.algo, 5);
        for (; puzzle.nonce[0] < cases[i].nonces; puzzle.nonce[0]++) {
            char *first = host_rig_solve(&alone, &puzzle), *second = host_rig_solve(&several, &puzzle);
            ck_assert(strcmp(first, second) == 0);
            total += count_solutions(first);
            free(first);
            free(second);
        }
        ck_assert_uint_eq(total, cases[i].solutions);
        host_rig_stop(&alone);
        host_rig_stop(&several);
    }
}
END_TEST

START_TEST(a_cancelled_search_says_so_and_spoils_no_later_one)
{
    struct search search = {.puzzle = counting_puzzle("equihash96_5"), .count = 1};
    struct host_rig rig;
    host_rig_start(&rig, search.puzzle.algo, 2);
    char *whole = host_rig_solve(&rig, &search.puzzle);
    ck_assert_uint_gt(count_solutions(whole), 0);
    for (long checks = 0; checks < 160; checks += 39) {
        rig.checks_before_cancel = checks;
        ck_assert(host_rig_search(&rig, &search).cut_short);
    }
    rig.checks_before_cancel = 1000000;
    char *again = host_rig_solve(&rig, &search.puzzle);
    ck_assert(strcmp(again, whole) == 0);
    free(whole);
    free(again);
    host_rig_stop(&rig);
}
END_TEST

START_TEST(a_memory_limit_is_refused_with_both_figures)
{
    const char *const algos[] = {"beamhash3", "beamhash1", "equihash200_9", "momentum"};
    for (size_t i = 0; i < COUNT_OF(algos); i++) {
        struct host_rig rig;
        struct error error;
        host_rig_prepare(&rig, algo_find(algos[i]), 2);
        rig.setup.memory_limit = 100 * (size_t)MIB;
        ck_assert_ptr_null(rig.ops->create(&rig.setup, &error));
        ck_assert_msg(strstr(error.text, "found 100 MiB") && strstr(error.text, "needs"), "%s", error.text);
    }
}
END_TEST

static bool is_hit(const struct search *search, uint32_t steps)
{
    struct proof proof = {.puzzle = search->puzzle};
    struct hash256 hash;
    search->puzzle.algo->encode(&steps, &proof);
    ck_assert_int_eq(search->puzzle.algo->verify(&proof, &hash), FLAW_NONE);
    return load_be32(hash.bytes) <= load_be32(search->target.bytes);
}

START_TEST(a_hash_search_reports_what_the_verifier_would)
{
    const struct {
        const char *algo;
        uint32_t count; // more than one task, and not a whole number of them
    } cases[] = {{"sha256d", 9001}, {"shallenge", 17001}, {"scrypt", 41}, {"ethash", 21}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct algo *algo = algo_find(cases[i].algo);
        struct search search = {puzzle_blank(algo), cases[i].count, target_from_work(cases[i].count / 10.0)};
        struct error error;
        struct dataset *dataset = algo->dataset ? dataset_build(algo, 0, NULL, NULL, &error) : NULL;
        search.puzzle.dataset = dataset;
        algo->advance(&search.puzzle, 12345);
        struct host_rig rig;
        host_rig_start(&rig, algo, 3);
        struct candidates candidates = host_rig_search(&rig, &search);
        unsigned hits = 0;
        for (uint32_t steps = 0; steps < search.count; steps++) {
            int reports = 0;
            for (unsigned n = 0; n < candidates.count; n++)
                reports += candidates.words[n] == steps;
            ck_assert_int_eq(reports, is_hit(&search, steps));
            hits += (unsigned)reports;
        }
        ck_assert(hits > 0 && hits == candidates.count && !candidates.lost);
        host_rig_stop(&rig);
        dataset_free(dataset);
    }
}
END_TEST

START_TEST(hits_without_room_are_counted)
{
    struct search search = {counting_puzzle("sha256d"), 20000, target_from_work(1)};
    struct host_rig rig;
    host_rig_start(&rig, search.puzzle.algo, 2);
    struct candidates candidates = host_rig_search(&rig, &search);
    ck_assert_uint_eq(candidates.count, HITS_MAX);
    ck_assert_uint_eq(candidates.lost, search.count - HITS_MAX);
    host_rig_stop(&rig);
}
END_TEST

SUITE("host solvers", finds_every_solution_with_any_number_of_threads,
      a_cancelled_search_says_so_and_spoils_no_later_one, a_memory_limit_is_refused_with_both_figures,
      a_hash_search_reports_what_the_verifier_would, hits_without_room_are_counted)
