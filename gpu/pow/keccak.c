#include "gpu/pow/keccak.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes and Ethash's words are read in place");

// Rotates the low `bits` of a lane. What it leaves in the others is of no account.
static uint64_t rotate(uint64_t lane, unsigned count, unsigned bits)
{
    return lane << count % bits | (lane & UINT64_MAX >> (64 - bits)) >> (bits - count % bits) % bits;
}

// Keccak-f with lanes of 32 or 64 bits. Lane (x, y) is state[x + 5 * y]. Once this is inlined and unrolled,
// every index and rotation in it is a constant.
__attribute__((always_inline)) static inline void permute(uint64_t state[25], unsigned bits)
{
    uint8_t feedback = 1;
    for (int round = 0; round < (bits == 64 ? 24 : 22); round++) {
        uint64_t columns[5], moved[25];
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++)
            columns[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
#pragma GCC unroll 25
        for (int i = 0; i < 25; i++)
            state[i] ^= columns[(i + 4) % 5] ^ rotate(columns[(i + 1) % 5], 1, bits);

        moved[0] = state[0];
#pragma GCC unroll 24
        for (unsigned step = 1, x = 1, y = 0; step <= 24; step++) {
            unsigned next_y = (2 * x + 3 * y) % 5;
            moved[y + 5 * next_y] = rotate(state[x + 5 * y], step * (step + 1) / 2, bits);
            x = y;
            y = next_y;
        }
#pragma GCC unroll 25
        for (int i = 0; i < 25; i++)
            state[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);

#pragma GCC unroll 7
        for (int bit = 0; bit < 7; bit++) {
            state[0] ^= (uint64_t)(feedback & 1) << ((1 << bit) - 1);
            feedback = (uint8_t)(feedback << 1 ^ (feedback >> 7) * 0x71);
        }
    }
}

void keccak(void *digest, size_t digest_size, const void *message, size_t size)
{
    uint64_t state[25] = {0};
    uint8_t *bytes = memcpy(state, message, size);
    bytes[size] ^= 0x01;
    bytes[sizeof state - 2 * digest_size - 1] ^= 0x80;
    permute(state, 64);
    memcpy(digest, state, digest_size);
}

void keccak_f800(uint32_t state[25])
{
    uint64_t lanes[25];
    for (int i = 0; i < 25; i++)
        lanes[i] = state[i];
    permute(lanes, 32);
    for (int i = 0; i < 25; i++)
        state[i] = (uint32_t)lanes[i];
}
