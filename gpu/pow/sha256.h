// SHA-256 on the host.
#pragma once

#include <openssl/sha.h>
#include <stddef.h>
#include <stdint.h>

static inline void sha256d(const uint8_t *bytes, size_t size, uint8_t digest[SHA256_DIGEST_LENGTH])
{
    uint8_t first[SHA256_DIGEST_LENGTH];
    SHA256(SHA256(bytes, size, first), sizeof first, digest);
}
