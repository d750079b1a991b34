// The original Keccak, which pads otherwise than SHA-3 and which OpenSSL 3.0 lacks.
#pragma once

#include <stddef.h>
#include <stdint.h>

// `digest_size` is 32 or 64, and the message is shorter than a block: 136 or 72 bytes. They may overlap.
void keccak(void *digest, size_t digest_size, const void *message, size_t size);

// The bare permutation with lanes of 32 bits, which KawPow uses.
void keccak_f800(uint32_t state[25]);
