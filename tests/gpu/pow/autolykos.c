// An independent verifier gives the same answers.
#include "gpu/pow/autolykos.h"
#include "gpu/base/bytes.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

START_TEST(the_table_grows_between_two_heights_only)
{
    static const uint32_t sizes[][2] = {{0, 1 << 26},           {614399, 1 << 26},    {614400, 70464240},
                                        {1945599, 238614390},   {1945600, 250545015}, {4198400, 2143944600},
                                        {INT32_MAX, 2143944600}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        ck_assert_uint_eq(autolykos_rows(algo_find("autolykos2"), sizes[i][0]), sizes[i][1]);
}
END_TEST

static const char *hash_at(uint64_t height)
{
    struct proof proof = {.puzzle = counting_puzzle("autolykos2")};
    struct hash256 hash;
    proof.puzzle.height = height;
    store_be64(proof.puzzle.nonce, 0x0123456789abcdef);
    ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_NONE);
    return hex_of(&hash, sizeof hash);
}

START_TEST(hashes_over_the_smallest_a_present_and_the_largest_table)
{
    ck_assert_str_eq(hash_at(500123), "f8f22e29dc11671c7677ecd7aeb80853440e51517cebc4e939dacad4d03106f2");
    ck_assert_str_eq(hash_at(1945600), "1674b58927e18eb81203e393073a423dff254402673964d9b0d50b0992f502b0");
    ck_assert_str_eq(hash_at(4198400), "9a3754851ea5395e8461b1cefcff9783cb02dc95b48b0c7946528959a37d1af7");
}
END_TEST

SUITE("autolykos proofs", the_table_grows_between_two_heights_only,
      hashes_over_the_smallest_a_present_and_the_largest_table)
