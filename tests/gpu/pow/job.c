#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/job.h"
#include "gpu/pow/sha256.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

static struct job *job_with_prefix(const char *algo, const char *prefix)
{
    struct job *job = job_create(algo_find(algo));
    hex_set_digits(job->puzzle.nonce, 0, prefix);
    job->prefix_digits = (unsigned)strlen(prefix);
    return job;
}

// Its coinbase is "<", extranonce2 and ">", and it has one branch of zeros.
static struct job *job_with_coinbase(size_t extranonce2_size)
{
    struct job *job = job_create(algo_find("sha256d"));
    job->coinbase = (struct coinbase){.bytes = must(calloc(extranonce2_size + 2, 1)),
                                      .size = extranonce2_size + 2,
                                      .extranonce2_at = 1,
                                      .extranonce2_size = extranonce2_size,
                                      .branch_count = 1};
    job->coinbase.bytes[0] = '<';
    job->coinbase.bytes[extranonce2_size + 1] = '>';
    return job;
}

static const char *nonce_at(const struct job *job, uint64_t position)
{
    struct puzzle puzzle;
    job_puzzle_at(job, (struct nonce_position){.position = position}, &puzzle);
    return hex_of(puzzle.nonce, puzzle.algo->nonce_size);
}

START_TEST(positions_fill_the_digits_after_any_prefix_and_never_touch_it)
{
    const char *const algos[] = {"beamhash3", "equihash144_5", "etchash"};
    uint64_t seed = 4;
    for (size_t i = 0; i < COUNT_OF(algos); i++)
        for (size_t nonce_digits = 2 * algo_find(algos[i])->nonce_size, length = 0; length < nonce_digits;
             length++) {
            char prefix[2 * NONCE_MAX] = "", digits[17] = "";
            for (size_t at = 0; at < length; at++)
                prefix[at] = "0123456789abcdef"[draw(&seed) % 16];
            struct job *job = job_with_prefix(algos[i], prefix);
            size_t free_digits = LESSER(nonce_digits - length, 16);
            uint64_t last = job_last_position(job), positions[] = {0, draw(&seed) & last, last};
            ck_assert_uint_eq(last, UINT64_MAX >> (64 - 4 * free_digits));
            for (size_t n = 0; n < COUNT_OF(positions); n++) {
                const char *nonce = nonce_at(job, positions[n]);
                ck_assert_mem_eq(nonce, prefix, length);
                ck_assert_uint_eq(strtoull(memcpy(digits, nonce + length, free_digits), NULL, 16),
                                  positions[n]);
            }
            job_release(job);
        }
}
END_TEST

START_TEST(a_position_is_an_extranonce2_above_a_nonce_and_the_ntime_offset_is_added)
{
    struct job *job = job_with_coinbase(2);
    store_le32(job->puzzle.header + BITCOIN_TIME_AT, 0xff);
    ck_assert_uint_eq(job_last_position(job), 0xffffffffffff);
    struct puzzle puzzle;
    job_puzzle_at(job, (struct nonce_position){.position = 0x616201020304, .ntime_offset = 2}, &puzzle);
    uint8_t pair[64] = {0}, root[32];
    sha256d((const uint8_t *)"<ab>", 4, pair);
    sha256d(pair, sizeof pair, root);
    ck_assert_mem_eq(puzzle.header + BITCOIN_ROOT_AT, root, sizeof root);
    ck_assert_uint_eq(load_le32(puzzle.header + BITCOIN_TIME_AT), 0x101);
    ck_assert_uint_eq(load_le32(puzzle.nonce), 0x01020304);
    job_release(job);
}
END_TEST

START_TEST(an_extranonce2_may_be_absent_or_longer_than_a_position)
{
    struct job *absent = job_with_coinbase(0), *wide = job_with_coinbase(12);
    uint8_t extranonce2[12];
    ck_assert_uint_eq(job_last_position(absent), UINT32_MAX);
    ck_assert_uint_eq(job_last_position(wide), UINT64_MAX);
    job_extranonce2_at(wide, (struct nonce_position){.position = 0xa1b2c3d400000000}, extranonce2);
    ck_assert_str_eq(hex_of(extranonce2, sizeof extranonce2), "0000000000000000a1b2c3d4");
    job_release(absent);
    job_release(wide);
}
END_TEST

// Releases `other`.
static bool is_same_work(const struct job *job, struct job *other)
{
    struct hash256 first = job_fingerprint(job), second = job_fingerprint(other);
    job_release(other);
    return memcmp(&first, &second, sizeof first) == 0;
}

START_TEST(a_fingerprint_follows_the_work_and_not_its_label)
{
    struct job *job = job_with_prefix("beamhash3", "a1f"), *other = job_with_prefix("beamhash3", "a1f");
    other->id[0] = '2';
    other->target.bytes[0] = 1;
    ck_assert(is_same_work(job, job_retain(other)));
    other->puzzle.header[31] = 1;
    ck_assert(!is_same_work(job, other));
    ck_assert(!is_same_work(job, job_with_prefix("beamhash3", "a1e")));
    ck_assert(!is_same_work(job, job_with_prefix("beamhash2", "a1f")));
    job_release(job);

    job = job_with_coinbase(4), other = job_with_coinbase(4);
    other->puzzle.header[BITCOIN_TIME_AT] = 1;
    ck_assert(is_same_work(job, job_retain(other)));
    other->coinbase.bytes[0] = '[';
    ck_assert(!is_same_work(job, other));
    job_release(job);
}
END_TEST

SUITE("job", positions_fill_the_digits_after_any_prefix_and_never_touch_it,
      a_position_is_an_extranonce2_above_a_nonce_and_the_ntime_offset_is_added,
      an_extranonce2_may_be_absent_or_longer_than_a_position,
      a_fingerprint_follows_the_work_and_not_its_label)
