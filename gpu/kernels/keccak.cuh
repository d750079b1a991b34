// Keccak's permutation, and the original Keccak hash as Ethash uses it, whose padding is not SHA-3's.
#pragma once

#include "gpu/kernels/bits.cuh"

namespace keccak
{

struct RoundConstants {
    uint64_t of_round[24];
};

constexpr RoundConstants make_round_constants()
{
    RoundConstants constants = {};
    uint8_t feedback = 1;
    for (uint64_t &constant : constants.of_round)
        for (int bit = 0; bit < 7; bit++) {
            constant |= uint64_t(feedback & 1) << ((1 << bit) - 1);
            feedback = uint8_t(feedback << 1 ^ (feedback >> 7) * 0x71);
        }
    return constants;
}

static __constant__ RoundConstants round_constants = make_round_constants();

DEVICE uint64_t rotate(uint64_t lane, int count)
{
    return rotate_left(lane, count % 64);
}

DEVICE uint32_t rotate(uint32_t lane, int count)
{
    return rotate_right(lane, 32 - count % 32);
}

// Keccak-f[1600] on lanes of 64 bits, or Keccak-f[800] on lanes of 32. Lane (x, y) is state[x + 5 * y].
template <class Lane>
DEVICE void permute(Lane (&state)[25])
{
    constexpr int rounds = sizeof(Lane) == 8 ? 24 : 22;
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        Lane columns[5], moved[25];
#pragma unroll
        for (int x = 0; x < 5; x++)
            columns[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
#pragma unroll
        for (int i = 0; i < 25; i++)
            state[i] ^= columns[(i + 4) % 5] ^ rotate(columns[(i + 1) % 5], 1);
        moved[0] = state[0];
#pragma unroll
        for (int step = 1, x = 1, y = 0; step <= 24; step++) {
            int next_y = (2 * x + 3 * y) % 5;
            moved[y + 5 * next_y] = rotate(state[x + 5 * y], step * (step + 1) / 2);
            x = y;
            y = next_y;
        }
#pragma unroll
        for (int i = 0; i < 25; i++)
            state[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);
        state[0] ^= Lane(round_constants.of_round[round]);
    }
}

// The message fits one block, and is a whole number of lanes.
template <int DigestWords, int MessageWords>
DEVICE Bits<DigestWords> hash(const Bits<MessageWords> &message)
{
    uint64_t state[25] = {};
#pragma unroll
    for (int lane = 0; lane < MessageWords / 2; lane++)
        state[lane] = message.get64(64 * lane);
    state[MessageWords / 2] ^= 1;
    state[24 - DigestWords] ^= uint64_t(1) << 63;
    permute(state);
    Bits<DigestWords> digest;
#pragma unroll
    for (int lane = 0; lane < DigestWords / 2; lane++)
        digest.set64(lane, state[lane]);
    return digest;
}

} // namespace keccak
