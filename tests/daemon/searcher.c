// What stands between a solver's candidates and a share.
#include <stdlib.h>

#include "daemon/known_answers.h"
#include "daemon/system/thread.h"
#include "tests/suite.h"

static struct config config;
static const struct device cpu = {.label = "cpu", .threads = 1};

static struct searcher *searcher_for(const struct search *search)
{
    struct searcher *searcher = searcher_create(&config, &cpu, NULL);
    struct error error;
    ck_assert_msg(searcher_prepare(searcher, &search->puzzle, &error), "%s", error.text);
    return searcher;
}

static struct yield run(struct searcher *searcher, const struct search *search)
{
    struct yield yield;
    struct error error;
    ck_assert(searcher_run(searcher, search, NULL, NULL, &yield, &error));
    return yield;
}

START_TEST(every_algorithm_has_a_known_answer)
{
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        struct search search = known_search(algo);
        ck_assert_ptr_eq(search.puzzle.algo, algo);
        ck_assert_uint_eq(search.count > 1, algo_is_hash_search(algo));
    }
}
END_TEST

START_TEST(candidates_are_put_in_order_and_count_once)
{
    struct search search = known_search(algo_find("beamhash3"));
    struct searcher *searcher = searcher_for(&search);
    struct error account;
    ck_assert_int_eq(known_answer_test(searcher, &account), ANSWER_WHOLE);
    ck_assert_str_eq(account.text, "3 of 3 solutions");
    ck_assert_uint_eq(searcher->findings.count, 6);
    searcher_destroy(searcher);
}
END_TEST

START_TEST(a_changed_index_is_invalid)
{
    struct search search = known_search(algo_find("equihash48_5"));
    struct searcher *searcher = searcher_for(&search);
    ck_assert_uint_eq(run(searcher, &search).valid, 2);
    searcher->words[5] ^= 1;
    struct yield yield = searcher_check(searcher, NULL, NULL);
    ck_assert(yield.valid == 1 && yield.invalid == 1);
    searcher_destroy(searcher);
}
END_TEST

START_TEST(a_hit_above_the_target_or_outside_the_range_is_invalid)
{
    struct search search = {puzzle_blank(algo_find("sha256d")), 4096, target_from_work(1024)};
    struct searcher *searcher = searcher_for(&search);
    struct yield honest = run(searcher, &search);
    ck_assert(honest.valid > 0 && honest.invalid == 0);
    uint32_t hit = searcher->words[0];

    searcher->words[0] = hit ^ 1;
    ck_assert_str_eq(searcher_check(searcher, NULL, NULL).flaw, "target: the hash is above it");
    searcher->words[0] = hit;
    searcher->collected.search.count = hit;
    ck_assert_str_eq(searcher_check(searcher, NULL, NULL).flaw, "range: the nonce is outside the search");
    searcher_destroy(searcher);
}
END_TEST

START_TEST(an_easy_target_shortens_the_searches_and_an_overflow_is_reported)
{
    struct task task = {.search = {puzzle_blank(algo_find("sha256d")), 1000, target_from_work(1)}};
    struct searcher *searcher = searcher_for(&task.search);
    struct yield yield = run(searcher, &task.search);
    ck_assert(yield.valid == 1000 && yield.lost == 0);

    struct error error;
    ck_assert(searcher_queue(searcher, &task, &error) && searcher_collect(searcher, &error));
    yield = searcher_check(searcher, NULL, NULL);
    ck_assert(yield.valid == HITS_MAX && yield.lost == 1000 - HITS_MAX);
    ck_assert_uint_eq(searcher_batch(searcher, &(struct hash256){0}), searcher->solver->batch);
    searcher_destroy(searcher);
}
END_TEST

static bool is_set(void *flag)
{
    return flag != NULL;
}

struct borrower {
    struct caches *caches;
    const struct ethash_cache *cache;
};

static void borrow(void *argument)
{
    struct borrower *borrower = argument;
    borrower->cache =
        caches_acquire(borrower->caches, algo_find("etchash"), 0, is_set, NULL, &(struct error){0});
}

START_TEST(threads_share_one_cache_and_a_cancelled_build_leaves_none)
{
    struct caches *caches = caches_create();
    ck_assert_ptr_null(caches_acquire(caches, algo_find("etchash"), 0, is_set, caches, &(struct error){0}));
    struct borrower borrowers[4];
    uv_thread_t threads[COUNT_OF(borrowers)];
    for (size_t i = 0; i < COUNT_OF(borrowers); i++) {
        borrowers[i].caches = caches;
        thread_start(&threads[i], borrow, &borrowers[i]);
    }
    for (size_t i = 0; i < COUNT_OF(borrowers); i++)
        uv_thread_join(&threads[i]);
    for (size_t i = 0; i < COUNT_OF(borrowers); i++) {
        ck_assert_ptr_eq(borrowers[i].cache, borrowers[0].cache);
        ck_assert_uint_eq(borrowers[i].cache->count, ethash_cache_items(0));
        caches_release(caches, borrowers[i].cache);
    }
    caches_destroy(caches);
}
END_TEST

SUITE("searcher", every_algorithm_has_a_known_answer, candidates_are_put_in_order_and_count_once,
      a_changed_index_is_invalid, a_hit_above_the_target_or_outside_the_range_is_invalid,
      an_easy_target_shortens_the_searches_and_an_overflow_is_reported,
      threads_share_one_cache_and_a_cancelled_build_leaves_none)
