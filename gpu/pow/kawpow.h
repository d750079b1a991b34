// KawPow, FiroPoW and MeowPow, hashed from the cache alone. They are ProgPoW 0.9.4 with different constants:
// Ethash's DAG, read in rows of 256 bytes by 16 lanes that run a random program.
#pragma once

#include "gpu/pow/kawpow_program.h"

void kawpow_hash(const struct puzzle *puzzle, uint8_t mix_hash[32], struct hash256 *hash);
