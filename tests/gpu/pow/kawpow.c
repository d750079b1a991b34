// An independent verifier gives the same answers.
#include "gpu/pow/kawpow.h"
#include "gpu/base/bytes.h"
#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

static const struct {
    const char *algo, *hash;
} answers[] = {
    {"kawpow", "4a34824ecbbc5441b324d917f4d1ab8bf5d4cc5726ef11c47301329dd5fc6356"},
    {"firopow", "05de237ccfa50151033cc7b992b0b8850d7b472904ce80e5c4a43900469f6863"},
    {"meowpow", "14229f4163d517d28c71c687d19684f671ee8dba9a2265777436e65bf87064c0"},
};

static enum flaw flaw_at(struct proof proof, uint64_t height)
{
    proof.puzzle.height = height;
    return proof.puzzle.algo->verify(&proof, &(struct hash256){0});
}

START_TEST(a_proof_holds_for_its_period_alone)
{
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        struct proof proof = {.puzzle = counting_puzzle(answers[i].algo)};
        const struct algo *algo = proof.puzzle.algo;
        struct dataset *dataset = must(dataset_build(algo, 0, NULL, NULL, &(struct error){0}));
        struct hash256 hash;
        proof.puzzle.dataset = dataset;
        proof.puzzle.height = 1234;
        store_be64(proof.puzzle.nonce, 0x0123456789abcdef - 2);
        algo->encode(&(uint32_t){2}, &proof);
        ck_assert_int_eq(algo->verify(&proof, &hash), FLAW_NONE);
        ck_assert_str_eq(hex_of(&hash, sizeof hash), answers[i].hash);

        uint64_t first = puzzle_period(&proof.puzzle) * algo->period_blocks;
        ck_assert_int_eq(flaw_at(proof, first + algo->period_blocks - 1), FLAW_NONE);
        ck_assert_int_eq(flaw_at(proof, first + algo->period_blocks), FLAW_MIX);
        ck_assert_int_eq(flaw_at(proof, first - 1), FLAW_MIX);
        dataset_free(dataset);
    }
}
END_TEST

START_TEST(firo_stops_growing_and_meowcoin_leaps)
{
    static const struct {
        const char *algo;
        uint64_t height, epoch, cache_bytes, dag_bytes;
    } sizes[] = {
        {"kawpow", 4702500, 627, 98958784, 6333395584},   {"firopow", 1205099, 926, 138149824, 9378463616},
        {"firopow", 1205100, 650, 101973824, 7063207808}, {"meowpow", 824999, 109, 31063744, 1988093056},
        {"meowpow", 825000, 110, 74448832, 4764727936},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct puzzle puzzle = puzzle_blank(algo_find(sizes[i].algo));
        ck_assert(puzzle_set_height(&puzzle, sizes[i].height, &(struct error){0}));
        ck_assert_uint_eq(puzzle.epoch, sizes[i].epoch);
        ck_assert_uint_eq(puzzle.algo->gpu_bytes(&puzzle), sizes[i].cache_bytes + sizes[i].dag_bytes);
    }
}
END_TEST

SUITE("kawpow proofs", a_proof_holds_for_its_period_alone, firo_stops_growing_and_meowcoin_leaps)
