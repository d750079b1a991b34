#include <math.h>
#include <openssl/bn.h>

#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

static void assert_target(struct hash256 target, const char *digits)
{
    ck_assert_str_eq(hex_of(&target, sizeof target), digits);
}

START_TEST(a_hash_equal_to_the_target_meets_it)
{
    struct hash256 target = {{[5] = 1, [31] = 7}}, hash = target;
    ck_assert(target_is_met(&hash, &target));
    hash.bytes[31]++;
    ck_assert(!target_is_met(&hash, &target));
    hash.bytes[5]--;
    ck_assert(target_is_met(&hash, &target));
}
END_TEST

START_TEST(work_and_target_are_inverses)
{
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        double work = exp2((double)(draw(&seed) % 180000) / 1000);
        struct hash256 target = target_from_work(work);
        ck_assert_double_eq_tol(target_work(&target) / work, 1, 0x1p-48);
    }
}
END_TEST

START_TEST(work_out_of_range_gives_an_end_of_the_scale)
{
    const double trivial[] = {1, 0.5, 0, -1, NAN};
    for (size_t i = 0; i < COUNT_OF(trivial); i++)
        assert_target(target_from_work(trivial[i]),
                      "ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff");
    assert_target(target_from_work(INFINITY),
                  "0000000000000000000000000000000000000000000000000000000000000000");
}
END_TEST

START_TEST(nbits_place_their_mantissa)
{
    assert_target(target_from_bits(0x1d00ffff),
                  "00000000ffff0000000000000000000000000000000000000000000000000000");
    assert_target(target_from_bits(0x207fffff),
                  "7fffff0000000000000000000000000000000000000000000000000000000000");
    assert_target(target_from_bits(0x02123456),
                  "0000000000000000000000000000000000000000000000000000000000001234");
    assert_target(target_from_bits(0xff123456),
                  "0000000000000000000000000000000000000000000000000000000000000000");
}
END_TEST

// Beam's rule is hash * mantissa < 2^(280 - order).
static bool passes_beam_rule(const struct hash256 *hash, unsigned added, uint32_t packed)
{
    BIGNUM *product = must(BN_bin2bn(hash->bytes, sizeof hash->bytes, NULL));
    ck_assert(BN_add_word(product, added) && BN_mul_word(product, 1U << 24 | (packed & 0xffffff)));
    bool passes = BN_num_bits(product) <= 280 - (int)(packed >> 24);
    BN_free(product);
    return passes;
}

START_TEST(a_beam_target_is_the_greatest_hash_that_passes)
{
    uint64_t seed = 3;
    struct hash256 target;
    for (uint32_t i = 0; i < 2000; i++) {
        uint32_t packed = i <= 232 ? i << 24 : (uint32_t)(draw(&seed) % 0xe8000000);
        ck_assert(target_from_beam(packed, &target));
        ck_assert(passes_beam_rule(&target, 0, packed) && !passes_beam_rule(&target, 1, packed));
        ck_assert_uint_eq(
            beam_difficulty_pack(ldexp(1 << 24 | (packed & 0xffffff), (int)(packed >> 24) - 24)), packed);
    }
    ck_assert(!target_from_beam(0xe8000001, &target));
    ck_assert_uint_eq(beam_difficulty_pack(0.01), 0);
    ck_assert_uint_eq(beam_difficulty_pack(INFINITY), 0xe8000000);
}
END_TEST

SUITE("target", a_hash_equal_to_the_target_meets_it, work_and_target_are_inverses,
      work_out_of_range_gives_an_end_of_the_scale, nbits_place_their_mantissa,
      a_beam_target_is_the_greatest_hash_that_passes)
