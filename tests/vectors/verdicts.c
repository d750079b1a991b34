// The verifiers and targets of the Beam, Zcash and Bitcoin families against outside vectors.
#include "gpu/base/bytes.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/shallenge.h"
#include "tests/vectors/vectors.h"

static void check_beam_verdict(const json_t *entry)
{
    struct proof proof;
    struct hash256 hash, target;
    const char *verdict =
        proof_from_vector(&proof, entry) ? flaw_text(proof.puzzle.algo->verify(&proof, &hash)) : "length";
    const char *expected = flag_at(entry, "valid") ? "valid" : text_at(entry, "fault");
    ck_assert_msg(strncmp(verdict, expected, strlen(expected)) == 0, "%s: \"%s\", not %s",
                  text_at(entry, "solution"), verdict, expected);
    if (json_object_get(entry, "difficulty")) {
        ck_assert(target_from_beam((uint32_t)number_at(entry, "difficulty"), &target));
        ck_assert(target_is_met(&hash, &target));
    }
}

static void check_beam_hash(const json_t *entry)
{
    struct proof proof;
    struct hash256 hash;
    ck_assert(proof_from_vector(&proof, entry));
    ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_NONE);
    ck_assert_str_eq(hex_of(&hash, sizeof hash), text_at(entry, "sha256"));
}

static void check_beam_difficulty(const json_t *entry)
{
    struct hash256 target;
    uint32_t packed = (uint32_t)number_at(entry, "packed");
    ck_assert_int_eq(target_from_beam(packed, &target), text_at(entry, "target") != NULL);
    if (text_at(entry, "target")) {
        ck_assert_str_eq(hex_of(&target, sizeof target), text_at(entry, "target"));
        ck_assert_double_eq_tol(target_work(&target) / number_at(entry, "value"), 1, 1e-7);
        ck_assert_uint_eq(beam_difficulty_pack(number_at(entry, "value")), packed);
    }
}

static void check_beam_share(const json_t *entry)
{
    struct hash256 hash = hash_from_hex(text_at(entry, "sha256")), target;
    ck_assert(target_from_beam((uint32_t)number_at(entry, "packed"), &target));
    ck_assert_int_eq(target_is_met(&hash, &target), flag_at(entry, "meets"));
}

static void check_equihash_verdict(const json_t *entry)
{
    struct proof proof;
    struct hash256 hash;
    bool valid = proof_from_vector(&proof, entry) && proof.puzzle.algo->verify(&proof, &hash) == FLAW_NONE;
    ck_assert_msg(valid == flag_at(entry, "valid"), "%s, %s", text_at(entry, "algo"),
                  text_at(entry, "source"));
    if (text_at(entry, "block_hash"))
        ck_assert_str_eq(hex_of(&hash, sizeof hash), text_at(entry, "block_hash"));
}

static void check_bitcoin_verdict(const json_t *entry)
{
    struct proof proof;
    struct hash256 hash;
    ck_assert(proof_from_vector(&proof, entry));
    bool sound = proof.puzzle.algo->verify(&proof, &hash) == FLAW_NONE;
    ck_assert_int_eq(sound, !text_at(entry, "solution") || flag_at(entry, "collision"));
    if (sound)
        ck_assert_str_eq(hex_of(&hash, sizeof hash), text_at(entry, "hash"));
    ck_assert_int_eq(sound && bitcoin_is_block(&proof.puzzle, &hash), flag_at(entry, "valid"));
}

// A double holds the leading 48 significant bits of a target, and more.
static void check_bitcoin_target(const json_t *entry)
{
    double work = number_at(entry, "difficulty") * algo_find(text_at(entry, "algo"))->difficulty_work;
    struct hash256 target = target_from_work(work), exact = hash_from_hex(text_at(entry, "target"));
    ck_assert_double_eq_tol(target_work(&target) / target_work(&exact), 1, 0x1p-48);
}

static void check_shallenge(const json_t *entry)
{
    struct proof proof = {.puzzle = {.header_size = strlen(text_at(entry, "string"))}};
    struct hash256 hash;
    memcpy(proof.puzzle.header, text_at(entry, "string"), proof.puzzle.header_size);
    ck_assert_int_eq(shallenge_verify(&proof, &hash), FLAW_NONE);
    ck_assert_str_eq(hex_of(&hash, sizeof hash), text_at(entry, "hash"));
}

VECTOR_TEST(beam_verdicts, "beam", "vectors", check_beam_verdict)
VECTOR_TEST(beam_hashes, "beam", "intermediates", check_beam_hash)
VECTOR_TEST(beam_difficulties, "beam", "difficulties", check_beam_difficulty)
VECTOR_TEST(beam_shares, "beam", "share_checks", check_beam_share)
VECTOR_TEST(equihash_verdicts, "equihash", "vectors", check_equihash_verdict)
VECTOR_TEST(bitcoin_verdicts, "bitcoin", "vectors", check_bitcoin_verdict)
VECTOR_TEST(bitcoin_targets, "bitcoin", "targets", check_bitcoin_target)
VECTOR_TEST(shallenge_hashes, "bitcoin", "shallenge", check_shallenge)

SUITE("verdicts", beam_verdicts, beam_hashes, beam_difficulties, beam_shares, equihash_verdicts,
      bitcoin_verdicts, bitcoin_targets, shallenge_hashes)
