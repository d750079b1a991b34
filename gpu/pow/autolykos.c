#include "gpu/pow/autolykos.h"

#include <sodium.h>

#include "gpu/base/bytes.h"

// The table grows by 5% at the first of these heights, and again at every step up to the last.
enum { FIRST_GROWTH = 614400, GROWTH_STEP = 51200, LAST_GROWTH = 4198400 };

enum { CONSTANT_WORDS = 1024, MESSAGE_BYTES = 32 + 8 };

uint32_t autolykos_rows(const struct algo *algo, uint64_t height)
{
    uint32_t rows = ((const struct autolykos_rules *)algo->parameters)->first_rows;
    for (uint64_t growth = FIRST_GROWTH; growth <= LESSER(height, LAST_GROWTH); growth += GROWTH_STEP)
        rows = rows / 100 * 105;
    return rows;
}

static void blake2b_256(uint8_t digest[32], const uint8_t *message, size_t size)
{
    crypto_generichash_blake2b(digest, 32, message, size, NULL, 0);
}

void autolykos_row(uint32_t height, uint32_t index, uint8_t row[AUTOLYKOS_ROW_BYTES])
{
    uint8_t message[8 * (1 + CONSTANT_WORDS)];
    store_be64(message, (uint64_t)index << 32 | height);
    for (size_t word = 0; word < CONSTANT_WORDS; word++)
        store_be64(message + 8 * (1 + word), word);
    blake2b_256(row, message, sizeof message);
    row[0] = 0;
}

static void add_row(uint8_t sum[32], const uint8_t row[32])
{
    unsigned carry = 0;
    for (size_t at = 32; at-- > 0; carry >>= 8) {
        carry += (unsigned)sum[at] + row[at];
        sum[at] = (uint8_t)carry;
    }
}

void autolykos_hash(const struct puzzle *puzzle, struct hash256 *hash)
{
    uint32_t height = (uint32_t)puzzle->height, rows = autolykos_rows(puzzle->algo, height);

    // The message and nonce choose one row. That row's 31 bytes, with them behind it, give the seed.
    uint8_t input[AUTOLYKOS_ROW_BYTES + MESSAGE_BYTES], *message = input + AUTOLYKOS_ROW_BYTES, digest[32];
    memcpy(message, puzzle->header, 32);
    memcpy(message + 32, puzzle->nonce, 8);
    blake2b_256(digest, message, MESSAGE_BYTES);
    autolykos_row(height, (uint32_t)(load_be64(digest + 24) % rows), input);
    uint8_t seed[32 + 3];
    blake2b_256(seed, input + 1, sizeof input - 1);

    // Every four consecutive bytes of the seed, which wraps round, choose a row of the sum.
    memcpy(seed + 32, seed, 3);
    uint8_t sum[32] = {0}, row[AUTOLYKOS_ROW_BYTES];
    for (size_t i = 0; i < AUTOLYKOS_SUMMED_ROWS; i++) {
        autolykos_row(height, load_be32(seed + i) % rows, row);
        add_row(sum, row);
    }
    blake2b_256(hash->bytes, sum, sizeof sum);
}

static size_t table_bytes(const struct puzzle *puzzle)
{
    return (size_t)autolykos_rows(puzzle->algo, puzzle->height) * AUTOLYKOS_ROW_BYTES;
}

// A proof is its nonce, so only a target can refuse it.
static enum flaw autolykos_verify(const struct proof *proof, struct hash256 *hash)
{
    autolykos_hash(&proof->puzzle, hash);
    return FLAW_NONE;
}

const struct algo algo_autolykos2 = {
    .name = "autolykos2",
    .title = "Autolykos2",
    .aliases = "autolykos autolykosv2 autolykos_v2",
    .protocol = PROTOCOL_ERGO,
    .header_size = 32,
    .nonce_size = 8,
    .parameters = &(const struct autolykos_rules){.first_rows = 1 << 26},
    .difficulty_work = 1,
    .rough_rate = {3e3, 2e8},
    .period_blocks = 1,
    .height_max = INT32_MAX,
    .gpu_bytes = table_bytes,
    .advance = advance_be64,
    .candidate_words = 1,
    .encode = encode_nonce,
    .verify = autolykos_verify,
    .known_answer = {.height = 500123,
                     .position = 0x0123456789abcdef,
                     .nonces = 301,
                     .zero_bits = 4,
                     .count = 13,
                     .digest = 0x0c77ac06d6f5f7cb},
};
