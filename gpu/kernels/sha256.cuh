// SHA-256 (FIPS 180-4), for loops over nonces in which most of a block stays the same.
//
// Each word knows whether it varies in the loop. Once the rounds are unrolled that is a constant, so what
// does not vary is summed apart, and the compiler folds it or lifts it out of the loop. It also drops the
// last rounds where the caller reads only a part of the digest.
#pragma once

#include "gpu/kernels/bits.cuh"

namespace sha256
{

struct Word {
    uint32_t value;
    bool varies = false;
};

struct State {
    uint32_t words[8];
};

ANYWHERE constexpr State initial()
{
    return {{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
}

constexpr uint32_t end_mark = 0x80000000;

ANYWHERE constexpr uint32_t round_constant(int round)
{
    constexpr uint32_t constants[64] = {
        0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};
    return constants[round];
}

// The logic pipe sets the speed, so additions go to the multiplier.
template <int Count>
ANYWHERE Word sum(const Word (&terms)[Count])
{
    Word total = {0};
#pragma unroll
    for (const Word &term : terms)
        total.value += term.varies ? 0 : term.value;
#pragma unroll
    for (const Word &term : terms)
        if (term.varies)
            total = {total.varies ? vendor::add_by_multiplier(term.value, total.value)
                                  : total.value + term.value,
                     true};
    return total;
}

// `base` plus the XOR of three rotations. The card can rotate and add in one instruction.
ANYWHERE Word add_big_sigma(Word base, Word x, int first, int second, int third)
{
    uint32_t mixed = x.value ^ rotate_right(x.value, second - first) ^ rotate_right(x.value, third - first);
    return {base.value + rotate_right(mixed, first), base.varies || x.varies};
}

ANYWHERE Word small_sigma(Word x, int first, int second, int shift)
{
    return {rotate_right(x.value, first) ^ rotate_right(x.value, second) ^ x.value >> shift, x.varies};
}

// `start` is taken not to vary.
ANYWHERE State compress(const State &start, const Word (&block)[16])
{
    Word w[16], v[8];
#pragma unroll
    for (int i = 0; i < 8; i++)
        v[i] = {start.words[i]};
#pragma unroll
    for (int round = 0; round < 64; round++) {
        Word &word = w[round % 16];
        word = round < 16 ? block[round % 16]
                          : sum({word, w[(round + 9) % 16], small_sigma(w[(round + 1) % 16], 7, 18, 3),
                                 small_sigma(w[(round + 14) % 16], 17, 19, 10)});
        auto at = [&](int letter) -> Word & { return v[(64 + letter - round) % 8]; };
        Word a = at(0), b = at(1), c = at(2), &d = at(3), e = at(4), f = at(5), g = at(6), &h = at(7);
        Word choice = {(e.value & f.value) ^ (~e.value & g.value), e.varies};
        Word majority = {(a.value & b.value) ^ (a.value & c.value) ^ (b.value & c.value), a.varies};
        Word common = add_big_sigma(sum({{round_constant(round)}, word, h, choice}), e, 6, 11, 25);
        d = sum({d, common});
        h = add_big_sigma(sum({common, majority}), a, 2, 13, 22);
    }
    State end;
#pragma unroll
    for (int i = 0; i < 8; i++)
        end.words[i] = start.words[i] + v[i].value;
    return end;
}

// Bitcoin's 80-byte header as big-endian words, with its first block hashed. Its nonce is counted apart.
struct Header {
    State first_block;
    uint32_t words[19];
    uint32_t first_nonce;

    explicit Header(const puzzle &puzzle) : first_nonce(load_le32(puzzle.nonce))
    {
        Word block[16];
        for (int i = 0; i < 19; i++)
            words[i] = load_be32(puzzle.header + 4 * i);
        for (int i = 0; i < 16; i++)
            block[i] = {words[i]};
        first_block = compress(initial(), block);
    }

    DEVICE uint32_t nonce_word(uint32_t steps) const { return swap_bytes(first_nonce + steps); }
};

} // namespace sha256
