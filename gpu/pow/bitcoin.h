// The proofs of work over Bitcoin's 80-byte header: SHA-256d, scrypt and Momentum.
#pragma once

#include "gpu/pow/algo.h"

enum {
    BITCOIN_ROOT_AT = 36,
    BITCOIN_TIME_AT = 68,
    BITCOIN_BITS_AT = 72,
    BITCOIN_NONCE_AT = 76,
    BITCOIN_BLOCK_SIZE = 80,
    MOMENTUM_INDEX_BITS = 26,
    MOMENTUM_BIRTHDAY_BITS = 50,
};

// The header with its nonce.
void bitcoin_block(const struct puzzle *puzzle, uint8_t block[BITCOIN_BLOCK_SIZE]);

// Whether a hash also meets the target of the header's own nbits.
bool bitcoin_is_block(const struct puzzle *puzzle, const struct hash256 *hash);

void bitcoin_advance(struct puzzle *puzzle, uint64_t steps);

void momentum_encode(uint32_t *indices, struct proof *proof);
enum flaw sha256d_verify(const struct proof *proof, struct hash256 *hash);
enum flaw momentum_verify(const struct proof *proof, struct hash256 *hash);
