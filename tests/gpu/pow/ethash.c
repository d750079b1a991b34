// An independent verifier gives the same answers.
#include <stdlib.h>

#include "gpu/pow/ethash.h"
#include "gpu/pow/keccak.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

START_TEST(keccak_has_the_original_padding)
{
    uint8_t digest[32];
    keccak(digest, sizeof digest, "", 0);
    ck_assert_str_eq(hex_of(digest, 32), "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470");
}
END_TEST

START_TEST(sizes_grow_with_the_epoch)
{
    ck_assert_uint_eq(ethash_cache_items(algo_find("ethash"), 0), 262139);
    ck_assert_uint_eq(ethash_dag_pages(algo_find("ethash"), 0), 8388593);
    ck_assert_uint_eq(ethash_cache_items(algo_find("ethash"), ETHASH_EPOCHS - 1), 4454399);
    ck_assert_uint_eq(ethash_dag_pages(algo_find("ethash"), ETHASH_EPOCHS - 1), 142540787);
}
END_TEST

START_TEST(a_seed_names_its_epoch_under_each_rule)
{
    const struct algo *ethash = algo_find("ethash"), *etchash = algo_find("etchash");
    struct error error;
    uint8_t seed[32];
    unsigned epoch;
    ethash_seed(etchash, 433, seed);
    ck_assert(ethash_epoch_of_seed(etchash, seed, &epoch, &error) && epoch == 433);
    ck_assert(ethash_epoch_of_seed(ethash, seed, &epoch, &error) && epoch == 866);
    ethash_seed(ethash, 867, seed);
    ck_assert(!ethash_epoch_of_seed(etchash, seed, &epoch, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "-a ethash"));
    ethash_seed(etchash, ETHASH_EPOCHS - 1, seed);
    ck_assert(ethash_epoch_of_seed(etchash, seed, &epoch, &error) && epoch == ETHASH_EPOCHS - 1);
    ethash_seed(etchash, ETHASH_EPOCHS, seed);
    ck_assert(!ethash_epoch_of_seed(etchash, seed, &epoch, &error));
}
END_TEST

START_TEST(etchash_gives_a_known_answer_and_checks_the_mix)
{
    struct error error;
    struct proof proof = {.puzzle = counting_puzzle("etchash")};
    struct dataset *dataset = must(dataset_build(proof.puzzle.algo, 1, NULL, NULL, &error));
    struct hash256 hash;
    proof.puzzle.dataset = dataset;
    proof.puzzle.nonce[7] = 0xff;
    proof.puzzle.algo->encode(&(uint32_t){2}, &proof);
    ck_assert_str_eq(hex_of(proof.puzzle.nonce, 8), "0000000000000101");
    ck_assert_str_eq(hex_of(proof.solution, 32),
                     "ccc81655566a9a77ed49562abf02c72fa697a301487cc1f33d4896b1711513f4");
    ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_NONE);
    ck_assert_str_eq(hex_of(&hash, sizeof hash),
                     "6ff9d16264cd4e1ecb9cfcaaca38afdce58e730588dc0f3b386b8681266e3da6");
    proof.solution[31] ^= 1;
    ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_MIX);
    dataset_free(dataset);
}
END_TEST

static bool after_three_asks(void *asks)
{
    return ++*(int *)asks == 3;
}

START_TEST(building_a_cache_can_be_cancelled)
{
    struct error error;
    int asks = 0;
    ck_assert_ptr_null(dataset_build(algo_find("ethash"), 0, after_three_asks, &asks, &error));
    ck_assert(asks == 3 && error.kind == ERROR_CANCELLED);
}
END_TEST

SUITE("ethash proofs", keccak_has_the_original_padding, sizes_grow_with_the_epoch,
      a_seed_names_its_epoch_under_each_rule, etchash_gives_a_known_answer_and_checks_the_mix,
      building_a_cache_can_be_cancelled)
