// What stands between a solver's candidates and a share.
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <uv.h>

#include "gpu/known_answer.h"
#include "gpu/pow/ethash.h"
#include "tests/suite.h"

static const struct device cpu = {.label = "cpu", .threads = 1};

static bool is_set(void *flag)
{
    return flag != NULL;
}

static void ignore(void *context, const char *text)
{
    (void)context;
    (void)text;
}

static const struct solver_setup on_cpu = {.device = &cpu, .cancelled = is_set, .say = ignore};

static struct searcher *searcher_for(const struct search *search)
{
    struct searcher *searcher = searcher_create(&on_cpu, NULL);
    struct error error;
    ck_assert_msg(searcher_prepare(searcher, &search->puzzle, &error), "%s", error.text);
    return searcher;
}

static struct check_result run(struct searcher *searcher, const struct search *search)
{
    struct check_result checked;
    struct error error;
    ck_assert(searcher_run(searcher, search, NULL, NULL, &checked, &error));
    return checked;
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
    struct answer answer;
    ck_assert(known_answer_test(searcher, &answer, &(struct error){0}) && answer.is_whole);
    ck_assert_str_eq(answer.text, "3 of 3 solutions");
    ck_assert_uint_eq(searcher->candidates.count, 6);
    searcher_destroy(searcher);
}
END_TEST

START_TEST(a_changed_index_is_invalid)
{
    struct search search = known_search(algo_find("equihash48_5"));
    struct searcher *searcher = searcher_for(&search);
    ck_assert_uint_eq(run(searcher, &search).valid, 2);
    searcher->words[5] ^= 1;
    struct check_result checked = searcher_check(searcher, NULL, NULL);
    ck_assert(checked.valid == 1 && checked.invalid == 1);
    searcher_destroy(searcher);
}
END_TEST

START_TEST(a_hit_above_the_target_or_outside_the_range_is_invalid)
{
    struct search search = {puzzle_blank(algo_find("sha256d")), 4096, target_from_work(1024)};
    struct searcher *searcher = searcher_for(&search);
    struct check_result honest = run(searcher, &search);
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
    struct check_result checked = run(searcher, &task.search);
    ck_assert(checked.valid == 1000 && checked.lost == 0);

    struct error error;
    ck_assert(searcher_queue(searcher, &task, &error) && searcher_collect(searcher, &error));
    checked = searcher_check(searcher, NULL, NULL);
    ck_assert(checked.valid == HITS_MAX && checked.lost == 1000 - HITS_MAX);
    ck_assert_uint_eq(searcher_batch(searcher, &(struct hash256){0}), searcher->solver->batch);
    searcher_destroy(searcher);
}
END_TEST

struct borrower {
    struct dataset_store *store;
    struct solver_setup setup;
    const struct dataset *dataset;
    struct error error;
};

static void borrow(void *argument)
{
    struct borrower *self = argument;
    self->setup.algo = algo_find("etchash");
    self->dataset = dataset_store_acquire(self->store, &self->setup, 0, &self->error);
}

START_TEST(threads_share_one_dataset_and_a_cancelled_build_leaves_none)
{
    struct dataset_store *store = dataset_store_create();
    struct borrower impatient = {.store = store, .setup = on_cpu}, borrowers[4];
    impatient.setup.context = store;
    borrow(&impatient);
    ck_assert(!impatient.dataset && impatient.error.kind == ERROR_CANCELLED);
    uv_thread_t threads[COUNT_OF(borrowers)];
    for (size_t i = 0; i < COUNT_OF(borrowers); i++) {
        borrowers[i] = (struct borrower){.store = store, .setup = on_cpu};
        ck_assert_int_eq(uv_thread_create(&threads[i], borrow, &borrowers[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(borrowers); i++)
        uv_thread_join(&threads[i]);

    // Whoever gets its descriptor sees the same bytes, and cannot change them.
    const struct dataset *built = borrowers[0].dataset;
    struct dataset *mapped = dataset_map(built->algo, 0, dup(built->fd), &(struct error){0});
    ck_assert(memcmp(mapped->content, built->content, built->bytes) == 0);
    ck_assert_uint_eq(((const struct ethash_cache *)mapped->content)->count, 262139);
    ck_assert_ptr_eq(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, built->fd, 0), MAP_FAILED);
    dataset_free(mapped);

    for (size_t i = 0; i < COUNT_OF(borrowers); i++) {
        ck_assert_ptr_eq(borrowers[i].dataset, built);
        dataset_store_release(store, borrowers[i].dataset);
    }
    dataset_store_destroy(store);
}
END_TEST

// A GPU solver that only counts its calls, for an algorithm whose table grows by 1 MiB a block.
static unsigned created, retargeted;
static enum error_kind retarget_error;

static bool count_retarget(struct solver *solver, uint64_t period, struct error *error)
{
    (void)solver;
    retargeted++;
    return !retarget_error || fail_as(error, retarget_error, "period %ju", (uintmax_t)period);
}

static void free_solver(struct solver *solver)
{
    free(solver);
}

static struct solver *count_create(const struct solver_setup *setup, void *context, struct error *error)
{
    (void)setup, (void)context, (void)error;
    static const struct solver_ops ops = {.destroy = free_solver, .retarget = count_retarget};
    struct solver *solver = must(malloc(sizeof *solver));
    *solver = (struct solver){.ops = &ops, .room_bytes = (size_t)100 * MIB};
    created++;
    return solver;
}

static size_t mib_a_block(const struct puzzle *puzzle)
{
    return puzzle->height * MIB;
}

static const struct algo growing = {.title = "Growing", .period_blocks = 3, .gpu_bytes = mib_a_block};

static const struct puzzle *at(uint64_t height)
{
    static struct puzzle puzzle = {.algo = &growing};
    puzzle.height = height;
    return &puzzle;
}

static struct searcher *counting_searcher(void)
{
    static const struct device gpu = {.is_gpu = true, .memory_bytes = (size_t)128 * MIB};
    struct searcher *searcher = searcher_create(&(struct solver_setup){.device = &gpu}, NULL);
    searcher->create_solver = count_create;
    ck_assert(searcher_prepare(searcher, at(30), &(struct error){0}));
    return searcher;
}

START_TEST(a_new_period_keeps_the_solver_even_where_the_retarget_is_cancelled)
{
    struct searcher *searcher = counting_searcher();
    struct error error;
    ck_assert_int_eq(searcher_need(searcher, at(32)), NEED_NOTHING);
    ck_assert_int_eq(searcher_need(searcher, at(33)), NEED_RETARGET);
    retarget_error = ERROR_CANCELLED;
    ck_assert(!searcher_prepare(searcher, at(33), &error));
    ck_assert_int_eq(searcher_need(searcher, at(33)), NEED_RETARGET);
    ck_assert_int_eq(searcher_need(searcher, at(30)), NEED_RETARGET);
    retarget_error = ERROR_OTHER;
    ck_assert(searcher_prepare(searcher, at(33), &error));
    ck_assert(searcher_need(searcher, at(33)) == NEED_NOTHING && created == 1 && retargeted == 2);
    retarget_error = ERROR_WRONG_RESULT;
    ck_assert(!searcher_prepare(searcher, at(36), &error));
    ck_assert_int_eq(searcher_need(searcher, at(36)), NEED_SOLVER);
    searcher_destroy(searcher);
}
END_TEST

START_TEST(work_that_cannot_fit_is_refused_and_the_solver_kept)
{
    struct searcher *searcher = counting_searcher();
    struct error error;
    ck_assert(!searcher_prepare(searcher, at(101), &error) && error.kind == ERROR_NO_ROOM);
    ck_assert_ptr_nonnull(strstr(error.text, "found 100 MiB free; Growing needs 101 MiB"));
    ck_assert(searcher_need(searcher, at(30)) == NEED_NOTHING && retargeted == 0);

    // What was free once is not held against the card for ever.
    searcher_drop_solver(searcher);
    ck_assert(!searcher_prepare(searcher, at(101), &error));
    ck_assert(searcher_prepare(searcher, at(101), &error));
    searcher_destroy(searcher);
}
END_TEST

SUITE("searcher", every_algorithm_has_a_known_answer, candidates_are_put_in_order_and_count_once,
      a_changed_index_is_invalid, a_hit_above_the_target_or_outside_the_range_is_invalid,
      an_easy_target_shortens_the_searches_and_an_overflow_is_reported,
      threads_share_one_dataset_and_a_cancelled_build_leaves_none,
      a_new_period_keeps_the_solver_even_where_the_retarget_is_cancelled,
      work_that_cannot_fit_is_refused_and_the_solver_kept)
