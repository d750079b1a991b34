// Autolykos2's sizes, rows and hashes against outside vectors.
#include "gpu/pow/autolykos.h"
#include "tests/vectors/vectors.h"

static void check_size(const json_t *entry)
{
    uint32_t rows = autolykos_rows(algo_find("autolykos2"), (uint64_t)number_at(entry, "height"));
    ck_assert_double_eq(rows, number_at(entry, "rows"));
}

static void check_row(const json_t *entry)
{
    uint8_t row[AUTOLYKOS_ROW_BYTES];
    autolykos_row((uint32_t)number_at(entry, "height"), (uint32_t)number_at(entry, "index"), row);
    ck_assert_uint_eq(row[0], 0);
    ck_assert_str_eq(hex_of(row + 1, sizeof row - 1), text_at(entry, "row"));
}

static void check_hash(const json_t *entry)
{
    struct proof proof;
    struct hash256 hash, target = hash_from_hex(text_at(entry, "target"));
    ck_assert(proof_from_vector(&proof, entry));
    ck_assert_int_eq(proof.puzzle.algo->verify(&proof, &hash), FLAW_NONE);
    ck_assert_str_eq(hex_of(&hash, sizeof hash), text_at(entry, "hash"));
    bool is_below = !target_is_met(&target, &hash);
    ck_assert_msg(is_below == flag_at(entry, "valid"), "%s", text_at(entry, "source"));
}

VECTOR_TEST(sizes, "autolykos", "sizes", check_size)
VECTOR_TEST(rows, "autolykos", "rows", check_row)
VECTOR_TEST(hashes, "autolykos", "vectors", check_hash)

SUITE("autolykos", sizes, rows, hashes)
