// The original Keccak, which pads otherwise than SHA-3 and which OpenSSL 3.0 lacks.
#pragma once

#include <stddef.h>

// `digest_size` is 32 or 64, and the message is shorter than a block: 136 or 72 bytes. They may overlap.
void keccak(void *digest, size_t digest_size, const void *message, size_t size);
