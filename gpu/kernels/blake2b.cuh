// BLAKE2b (RFC 7693): its compression, and the hash of a fixed message followed by a 32-bit counter, as
// Equihash uses it.
#pragma once

#include <cstring>

#include "gpu/kernels/bits.cuh"

namespace blake2b
{

ANYWHERE constexpr uint64_t iv(int word)
{
    constexpr uint64_t words[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                   0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                   0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
    return words[word];
}

// The message word that a round takes in its place `step`: one hex digit each, first on the left.
ANYWHERE constexpr int word_for(int round, int step)
{
    constexpr uint64_t orders[10] = {
        0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
        0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};
    return orders[round % 10] >> (60 - 4 * step) & 15;
}

// Of the block, only the first `Used` words are not zero. `length` counts the bytes so far.
//
// `HighHalves` promises that the low half of every word but the first is zero. The high halves are then added
// in the multiplier's pipe, which saves 7% of the time.
template <int Used, bool HighHalves = false>
ANYWHERE void compress(uint64_t (&h)[8], const uint64_t (&block)[Used], uint64_t length, bool last)
{
    uint64_t v[16];
#pragma unroll
    for (int i = 0; i < 8; i++)
        v[i] = h[i], v[8 + i] = iv(i);
    v[12] ^= length;
    v[14] = last ? ~v[14] : v[14];
#pragma unroll
    for (int round = 0; round < 12; round++) {
#pragma unroll
        for (int step = 0; step < 16; step++) {
            // Each step is half of the function G: four columns, then four diagonals.
            int first = step / 2 % 4, slant = step / 8, word = word_for(round, step);
            uint64_t &a = v[first], &b = v[4 + (first + slant) % 4];
            uint64_t &c = v[8 + (first + 2 * slant) % 4], &d = v[12 + (first + 3 * slant) % 4];
            uint64_t message = word < Used ? block[word] : 0;
            if (HighHalves && word > 0)
                a = (uint64_t(vendor::add_by_multiplier(message >> 32, a >> 32)) << 32 | uint32_t(a)) + b;
            else
                a += b + message;
            d = rotate_left(d ^ a, step % 2 ? 48 : 32);
            c += d;
            b = rotate_left(b ^ c, step % 2 ? 1 : 40);
        }
    }
#pragma unroll
    for (int i = 0; i < 8; i++)
        h[i] ^= v[i] ^ v[8 + i];
}

// All that is the same for every counter. The host makes it once a nonce.
template <int MessageBytes>
class Prefix
{
public:
    Prefix() = default;

    Prefix(const uint8_t (&message)[MessageBytes], const uint8_t (&personal)[16], int digest_bytes)
    {
        memcpy(state + 6, personal, sizeof personal);
        state[0] = 0x01010000 + digest_bytes;
        for (int i = 0; i < 8; i++)
            state[i] ^= iv(i);
        for (int done = 0; done + block_bytes <= MessageBytes; done += block_bytes) {
            uint64_t block[16];
            memcpy(block, message + done, sizeof block);
            compress(state, block, done + block_bytes, false);
        }
        memcpy(tail, message + MessageBytes - tail_bytes, tail_bytes);
    }

    DEVICE Bits<16> digest(uint32_t counter) const
    {
        Prefix own = *this;
        own.tail[tail_bytes / 8] =
            tail_bytes % 8 ? vendor::from_halves(tail[tail_bytes / 8], counter) : counter;
        compress(own.state, own.tail, MessageBytes + sizeof counter, true);
        Bits<16> digest;
#pragma unroll
        for (int i = 0; i < 8; i++)
            digest.set64(i, own.state[i]);
        return digest;
    }

private:
    static constexpr int block_bytes = 128, tail_bytes = MessageBytes % block_bytes;
    static_assert(tail_bytes % 4 == 0 && tail_bytes + 4 <= block_bytes, "the counter is half of a word");

    uint64_t state[8] = {}, tail[tail_bytes / 8 + 1] = {};
};

} // namespace blake2b
