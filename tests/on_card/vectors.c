// The outside vectors of KawPow's family and of Autolykos2, found by a real card with the whole DAG or table.
#include "tests/vectors/vectors.h"
#include "gpu/base/bytes.h"
#include "tests/on_card/card_case.h"

// The nonce is a hit at a target of its hash's first 32 bits, and none at one less.
static void check_first_bits(const struct puzzle *puzzle, const json_t *entry)
{
    struct search search = {.puzzle = *puzzle, .count = 1, .target = hash_from_hex(text_at(entry, "hash"))};
    uint32_t first_bits = load_be32(search.target.bytes);
    ck_assert_msg(hits_of(&search) == 1, "%s", text_at(entry, "source"));
    store_be64(search.target.bytes, (uint64_t)(first_bits - 1) << 32);
    ck_assert_msg(!first_bits || hits_of(&search) == 0, "%s", text_at(entry, "source"));
}

static void check_kawpow(const json_t *entry)
{
    struct proof proof;
    if (!flag_at(entry, "valid"))
        return;
    ck_assert(proof_from_vector(&proof, entry));
    prepare_for(&proof.puzzle);
    await_compiled(&proof.puzzle);
    check_first_bits(&proof.puzzle, entry);

    // A jump away and back leaves the period without a kernel for a moment.
    struct puzzle far = proof.puzzle;
    far.height += 1000;
    prepare_for(&far);
    prepare_for(&proof.puzzle);
    check_first_bits(&proof.puzzle, entry);
    ck_assert(was_interpreted());
}

static void check_autolykos(const json_t *entry)
{
    struct proof proof;
    ck_assert(proof_from_vector(&proof, entry));
    // The last table has 64 GiB.
    if (proof.puzzle.algo->gpu_bytes(&proof.puzzle) > card_searcher()->setup.device->memory_bytes / 10 * 9)
        return;
    prepare_for(&proof.puzzle);
    check_first_bits(&proof.puzzle, entry);
}

VECTOR_TEST(kawpow, "kawpow", "vectors", check_kawpow)
VECTOR_TEST(autolykos, "autolykos", "vectors", check_autolykos)

SUITE("vectors", autolykos, kawpow)
