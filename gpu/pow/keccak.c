#include "gpu/pow/keccak.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "lanes and Ethash's words are read in place");

static uint64_t rotate(uint64_t lane, unsigned count)
{
    return lane << count % 64 | lane >> (64 - count % 64) % 64;
}

// Lane (x, y) is state[x + 5 * y]. Unrolled, every index and rotation below is a constant.
static void permute(uint64_t state[25])
{
    uint8_t feedback = 1;
    for (int round = 0; round < 24; round++) {
        uint64_t columns[5], moved[25];
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++)
            columns[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
#pragma GCC unroll 25
        for (int i = 0; i < 25; i++)
            state[i] ^= columns[(i + 4) % 5] ^ rotate(columns[(i + 1) % 5], 1);

        moved[0] = state[0];
#pragma GCC unroll 24
        for (unsigned step = 1, x = 1, y = 0; step <= 24; step++) {
            unsigned next_y = (2 * x + 3 * y) % 5;
            moved[y + 5 * next_y] = rotate(state[x + 5 * y], step * (step + 1) / 2);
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
    permute(state);
    memcpy(digest, state, digest_size);
}
