// The headers are the first blocks of Bitcoin, Litecoin and ProtoShares.
#include "gpu/pow/bitcoin.h"
#include "gpu/base/bytes.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

#define FIRST_BLOCK "010000000000000000000000000000000000000000000000000000000000000000000000"

static const struct block {
    const char *algo, *header, *nonce, *solution, *hash;
} blocks[] = {
    {"sha256d",
     FIRST_BLOCK "3ba3edfd7a7b12b27ac72c3e67768f617fc81bc3888a51323a9fb8aa4b1e5e4a29ab5f49ffff001d",
     "1dac2b7c", NULL, "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"},
    {"scrypt", FIRST_BLOCK "d9ced4ed1130f7b7faad9be25323ffafa33232a17c3edf6cfd97bee6bafbdd97b9aa8e4ef0ff0f1e",
     "cd513f7c", NULL, "0000050c34a64b415b6b15b37f2216634b5b1669cb9a2e38d76f7213b0671e00"},
    {"momentum",
     FIRST_BLOCK "6febf272d7d805900e38483d20c9cc0bd391000f9ade73a66e1d340616bea96f68a77852ff0f0020",
     "5ded0d00", "8ed4d9025a9a7203", "000fdcd47b7e75a46a2aded5f3335c90eb2224e01ab19ec64ffdd1b437d7b8c0"},
};

static struct proof proof_of(const struct block *block)
{
    struct proof proof;
    ck_assert(proof_from_hex(&proof, block->algo, NULL, block->header, block->nonce, block->solution));
    return proof;
}

START_TEST(first_blocks_meet_their_targets_and_the_next_nonce_does_not)
{
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        struct proof proof = proof_of(&blocks[i]);
        struct hash256 hash;
        ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_NONE);
        ck_assert_str_eq(hex_of(&hash, sizeof hash), blocks[i].hash);
        ck_assert(bitcoin_is_block(&proof.puzzle, &hash));
        bitcoin_advance(&proof.puzzle, 1);
        ck_assert(proof.puzzle.algo->verify(&proof, &hash) || !bitcoin_is_block(&proof.puzzle, &hash));
    }
}
END_TEST

START_TEST(momentum_takes_two_different_indices_in_range_in_either_order)
{
    struct proof proof = proof_of(&blocks[2]);
    struct hash256 hash;
    uint32_t a = load_le32(proof.solution), b = load_le32(proof.solution + 4);
    struct {
        uint32_t pair[2];
        enum flaw flaw;
    } cases[] = {{{b, a}, FLAW_NONE},
                 {{a, a}, FLAW_REPEAT},
                 {{a, b + 1}, FLAW_COLLISION},
                 {{a, b + (1U << MOMENTUM_INDEX_BITS)}, FLAW_RANGE}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        momentum_encode(cases[i].pair, &proof);
        ck_assert_int_eq(momentum_verify(&proof, &hash), cases[i].flaw);
    }
}
END_TEST

SUITE("bitcoin proofs", first_blocks_meet_their_targets_and_the_next_nonce_does_not,
      momentum_takes_two_different_indices_in_range_in_either_order)
