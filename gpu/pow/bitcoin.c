#include "gpu/pow/bitcoin.h"

#include <openssl/evp.h>

#include "gpu/base/bytes.h"
#include "gpu/base/error.h"
#include "gpu/pow/sha256.h"

void bitcoin_block(const struct puzzle *puzzle, uint8_t block[BITCOIN_BLOCK_SIZE])
{
    memcpy(block, puzzle->header, BITCOIN_NONCE_AT);
    memcpy(block + BITCOIN_NONCE_AT, puzzle->nonce, BITCOIN_BLOCK_SIZE - BITCOIN_NONCE_AT);
}

bool bitcoin_is_block(const struct puzzle *puzzle, const struct hash256 *hash)
{
    struct hash256 target = target_from_bits(load_le32(puzzle->header + BITCOIN_BITS_AT));
    return target_is_met(hash, &target);
}

void bitcoin_advance(struct puzzle *puzzle, uint64_t steps)
{
    store_le32(puzzle->nonce, load_le32(puzzle->nonce) + (uint32_t)steps);
}

enum flaw sha256d_verify(const struct proof *proof, struct hash256 *hash)
{
    uint8_t block[BITCOIN_BLOCK_SIZE];
    bitcoin_block(&proof->puzzle, block);
    sha256d(block, sizeof block, hash->bytes);
    reverse_bytes(hash->bytes, sizeof hash->bytes);
    return FLAW_NONE;
}

static enum flaw scrypt_verify(const struct proof *proof, struct hash256 *hash)
{
    uint8_t block[BITCOIN_BLOCK_SIZE];
    bitcoin_block(&proof->puzzle, block);
    // With these parameters, only its allocation can fail.
    int done = EVP_PBE_scrypt((const char *)block, sizeof block, block, sizeof block, 1024, 1, 1, 0,
                              hash->bytes, sizeof hash->bytes);
    must(done ? hash : NULL);
    reverse_bytes(hash->bytes, sizeof hash->bytes);
    return FLAW_NONE;
}

void momentum_encode(uint32_t *indices, struct proof *proof)
{
    store_le32(proof->solution, indices[0]);
    store_le32(proof->solution + 4, indices[1]);
}

static uint64_t birthday(const uint8_t block[BITCOIN_BLOCK_SIZE], uint32_t index)
{
    uint8_t message[4 + SHA256_DIGEST_LENGTH], digest[SHA512_DIGEST_LENGTH];
    store_le32(message, index & ~7U);
    sha256d(block, BITCOIN_BLOCK_SIZE, message + 4);
    SHA512(message, sizeof message, digest);
    return load_le64(digest + 8 * (index & 7)) >> (64 - MOMENTUM_BIRTHDAY_BITS);
}

enum flaw momentum_verify(const struct proof *proof, struct hash256 *hash)
{
    uint32_t a = load_le32(proof->solution), b = load_le32(proof->solution + 4);
    uint8_t block[BITCOIN_BLOCK_SIZE + 8];
    bitcoin_block(&proof->puzzle, block);
    memcpy(block + BITCOIN_BLOCK_SIZE, proof->solution, 8);
    if ((a | b) >> MOMENTUM_INDEX_BITS)
        return FLAW_RANGE;
    if (a == b)
        return FLAW_REPEAT;
    if (birthday(block, a) != birthday(block, b))
        return FLAW_COLLISION;
    sha256d(block, sizeof block, hash->bytes);
    reverse_bytes(hash->bytes, sizeof hash->bytes);
    return FLAW_NONE;
}

#define BITCOIN_FORMAT .protocol = PROTOCOL_BITCOIN, .header_size = 76, .nonce_size = 4
#define BITCOIN_SEARCH                                                                                       \
    BITCOIN_FORMAT, .advance = bitcoin_advance, .candidate_words = 1, .encode = encode_nonce

const struct algo algo_sha256d = {
    .name = "sha256d",
    .title = "SHA-256d",
    .aliases = "sha256 sha-256d",
    BITCOIN_SEARCH,
    .difficulty_work = 0x1p48 / 0xffff,
    .rough_rate = {2e6, 4e9},
    .verify = sha256d_verify,
    .known_answer = {.position = 0x89abcdef,
                     .nonces = 200003,
                     .zero_bits = 13,
                     .count = 25,
                     .digest = 0x96225b9990d71f88},
};

const struct algo algo_scrypt = {
    .name = "scrypt",
    .title = "scrypt",
    BITCOIN_SEARCH,
    .difficulty_work = 0x1p32 / 0xffff,
    .rough_rate = {3e3, 4e6},
    .verify = scrypt_verify,
    .known_answer =
        {.position = 0x89abcdef, .nonces = 601, .zero_bits = 5, .count = 28, .digest = 0xfb43525cfe8e55b2},
};

const struct algo algo_momentum = {
    .name = "momentum",
    .title = "Momentum",
    BITCOIN_FORMAT,
    .solution_size = 8,
    .difficulty_work = 0x1p16 / 0xffff,
    .rough_rate = {1, 500},
    .candidate_words = 2,
    .encode = momentum_encode,
    .verify = momentum_verify,
    .known_answer = {.nonces = 1, .count = 2, .digest = 0x227abd190b7f94d3},
};
