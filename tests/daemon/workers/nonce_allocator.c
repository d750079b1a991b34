// No range is given out twice for the same work.
#include <stdlib.h>

#include "daemon/system/thread.h"
#include "daemon/workers/nonce_allocator.h"
#include "gpu/base/bytes.h"
#include "gpu/pow/bitcoin.h"
#include "tests/suite.h"

enum { SMALL_SPACE = 1 << 16, TIME = 1700000000 };

// A Beam job with SMALL_SPACE nonces.
static struct job *small_job(uint32_t work)
{
    struct job *job = job_create(algo_find("beamhash3"));
    job->prefix_digits = 12;
    store_le32(job->puzzle.header, work);
    return job;
}

static struct job *bitcoin_job(size_t extranonce2_size, uint32_t time)
{
    struct job *job = job_create(algo_find("sha256d"));
    job->coinbase =
        (struct coinbase){.bytes = must(calloc(1, 8)), .size = 8, .extranonce2_size = extranonce2_size};
    store_le32(job->puzzle.header + BITCOIN_TIME_AT, time);
    return job;
}

// The allocator's reference keeps it alive.
static struct job *post(struct nonce_allocator *allocator, struct job *job, double now)
{
    nonces_post(allocator, job, now);
    job_release(job);
    return job;
}

static struct nonce_position claim(struct nonce_allocator *allocator, double now, uint32_t *count,
                                   enum claim expected)
{
    struct job *job = nonces_job(allocator);
    struct nonce_position start = {0};
    ck_assert_int_eq(nonces_claim(allocator, job, now, &start, count), expected);
    job_release(job);
    return start;
}

// Returns the ntime offset.
static uint32_t claim_all_positions(struct nonce_allocator *allocator, double now)
{
    uint32_t ntime_offset = 0;
    for (uint64_t left = UINT64_C(1) << 32; left;) {
        uint32_t count = (uint32_t)LESSER(left, UINT32_MAX);
        ntime_offset = claim(allocator, now, &count, CLAIM_GRANTED).ntime_offset;
        left -= count;
    }
    return ntime_offset;
}

START_TEST(works_that_come_back_in_any_order_are_covered_exactly_once)
{
    enum { WORKS = 5 };
    static uint8_t searched[WORKS][SMALL_SPACE];
    struct nonce_allocator *allocator = nonces_create((struct nonce_rules){0});
    uint64_t seed = 1;
    for (unsigned turn = 0; turn < 2000; turn++) {
        uint32_t work = (uint32_t)(draw(&seed) % WORKS), asked = 1 + (uint32_t)(draw(&seed) % 1000),
                 count = asked;
        struct job *job = small_job(work);
        snprintf(job->id, sizeof job->id, "%u", turn);
        job->target = target_from_work(turn);
        struct nonce_position start;
        if (nonces_claim(allocator, post(allocator, job, turn), turn, &start, &count) != CLAIM_GRANTED)
            continue;
        ck_assert(count >= 1 && count <= asked && start.position + count <= SMALL_SPACE &&
                  start.ntime_offset == 0);
        while (count--)
            searched[work][start.position + count]++;
    }
    unsigned once = 0;
    for (unsigned i = 0; i < WORKS * SMALL_SPACE; i++)
        once += searched[i / SMALL_SPACE][i % SMALL_SPACE] == 1;
    ck_assert_uint_eq(once, WORKS * SMALL_SPACE);
    nonces_destroy(allocator);
}
END_TEST

static atomic_uchar taken[SMALL_SPACE];

static void take_all(void *allocator)
{
    struct job *job = nonces_job(allocator);
    struct nonce_position start;
    for (uint32_t count = 3; nonces_claim(allocator, job, 0, &start, &count) == CLAIM_GRANTED; count = 3)
        while (count--)
            taken[start.position + count]++;
    job_release(job);
}

START_TEST(twelve_threads_share_a_job_without_overlap)
{
    struct nonce_allocator *allocator = nonces_create((struct nonce_rules){0});
    uv_thread_t threads[12];
    post(allocator, small_job(0), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        thread_start(&threads[i], take_all, allocator);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        uv_thread_join(&threads[i]);
    unsigned once = 0;
    for (unsigned i = 0; i < SMALL_SPACE; i++)
        once += taken[i] == 1;
    ck_assert_uint_eq(once, SMALL_SPACE);
    nonces_destroy(allocator);
}
END_TEST

START_TEST(running_out_is_told_once_and_is_remembered_across_255_other_works)
{
    struct nonce_allocator *allocator = nonces_create((struct nonce_rules){.from_zero = true});
    uint32_t count = UINT32_MAX;
    post(allocator, small_job(0), 0);
    claim(allocator, 0, &count, CLAIM_GRANTED);
    ck_assert_uint_eq(count, SMALL_SPACE);
    claim(allocator, 1000, &count, CLAIM_RAN_OUT);
    claim(allocator, 1000, &count, CLAIM_EMPTY);
    for (uint32_t work = 1; work < 1000; work++) {
        post(allocator, small_job(work), 0);
        if (work % 255 == 0) {
            post(allocator, small_job(0), 0);
            claim(allocator, 0, &count, CLAIM_RAN_OUT);
        }
    }
    nonces_destroy(allocator);
}
END_TEST

START_TEST(ranges_start_at_random_and_never_carry_out_of_32_bits)
{
    uint64_t starts[2];
    for (size_t run = 0; run < COUNT_OF(starts); run++) {
        struct nonce_allocator *allocator = nonces_create((struct nonce_rules){0});
        post(allocator, job_create(algo_find("ethash")), 0);
        uint64_t next = 0;
        for (unsigned i = 0; i < 20; i++) {
            uint32_t count = 1500000000;
            struct nonce_position start = claim(allocator, 0, &count, CLAIM_GRANTED);
            if (i == 0)
                next = starts[run] = start.position;
            ck_assert_uint_eq(start.position, next);
            ck_assert_uint_eq(start.position >> 32, (start.position + count - 1) >> 32);
            next += count;
        }
        ck_assert_uint_eq(starts[run] % 4096, 0);
        nonces_destroy(allocator);
    }
    ck_assert_uint_ne(starts[0], starts[1]);
}
END_TEST

START_TEST(time_rolls_last_and_no_faster_than_the_clock)
{
    struct nonce_allocator *allocator = nonces_create((struct nonce_rules){0});
    uint32_t count = 1;
    post(allocator, bitcoin_job(0, TIME), 100);
    ck_assert_uint_eq(claim_all_positions(allocator, 100), 0);
    claim(allocator, 100.9, &count, CLAIM_RAN_OUT);
    ck_assert_uint_eq(claim_all_positions(allocator, 101), 1);
    claim(allocator, 101.9, &count, CLAIM_EMPTY);

    // The same work with a time that was already rolled to, with an earlier one, and with a later one.
    post(allocator, bitcoin_job(0, TIME + 1), 101.9);
    claim(allocator, 101.9, &count, CLAIM_RAN_OUT);
    ck_assert_uint_eq(claim_all_positions(allocator, 102), 1);
    post(allocator, bitcoin_job(0, TIME - 1), 103);
    ck_assert_uint_eq(claim_all_positions(allocator, 103), 4);
    post(allocator, bitcoin_job(0, TIME + 30), 103);
    ck_assert_uint_eq(claim_all_positions(allocator, 103), 0);

    post(allocator, bitcoin_job(1, TIME), 0);
    for (unsigned extranonce2 = 0; extranonce2 < 256; extranonce2++)
        ck_assert_uint_eq(claim_all_positions(allocator, 5000), 0);
    ck_assert_uint_eq(claim_all_positions(allocator, 5000), 1);
    nonces_destroy(allocator);
}
END_TEST

START_TEST(a_benchmark_gets_a_fixed_sequence)
{
    struct nonce_allocator *allocator = nonces_create((struct nonce_rules){.from_zero = true, .limit = 10});
    uint32_t count = 7;
    post(allocator, job_create(algo_find("ethash")), 0);
    ck_assert_uint_eq(claim(allocator, 0, &count, CLAIM_GRANTED).position, 0);
    ck_assert_uint_eq(claim(allocator, 0, &count, CLAIM_GRANTED).position, 7);
    ck_assert_uint_eq(count, 3);
    claim(allocator, 0, &count, CLAIM_EMPTY);
    nonces_destroy(allocator);
}
END_TEST

START_TEST(a_replaced_or_withdrawn_job_gets_no_more_work)
{
    struct nonce_allocator *allocator = nonces_create((struct nonce_rules){0});
    struct job *old = job_retain(post(allocator, small_job(1), 0));
    uint64_t generation = nonces_generation(allocator);
    uint32_t count = 1;
    post(allocator, small_job(2), 0)->withdrawn = true;
    nonces_wait(allocator, generation, 1e6); // returns at once, since the generation has moved on
    ck_assert_int_eq(nonces_claim(allocator, old, 0, &(struct nonce_position){0}, &count), CLAIM_OUTDATED);
    claim(allocator, 0, &count, CLAIM_OUTDATED);
    nonces_post(allocator, NULL, 0);
    ck_assert_ptr_null(nonces_job(allocator));
    job_release(old);
    nonces_destroy(allocator);
}
END_TEST

SUITE("nonce_allocator", works_that_come_back_in_any_order_are_covered_exactly_once,
      twelve_threads_share_a_job_without_overlap,
      running_out_is_told_once_and_is_remembered_across_255_other_works,
      ranges_start_at_random_and_never_carry_out_of_32_bits, time_rolls_last_and_no_faster_than_the_clock,
      a_benchmark_gets_a_fixed_sequence, a_replaced_or_withdrawn_job_gets_no_more_work)
