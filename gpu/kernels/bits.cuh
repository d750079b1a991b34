// Bit strings in registers. Every offset must be known at compile time, or the words go to local memory.
#pragma once

#include "gpu/runtime/vendor.cuh"

// The bits that numbers below `limit` need.
__host__ __device__ constexpr int bits_for(uint64_t limit)
{
    return limit <= 1 ? 0 : 1 + bits_for((limit + 1) / 2);
}

__host__ __device__ constexpr uint32_t low_bits(int count)
{
    return count >= 32 ? ~0U : (1U << count) - 1;
}

using vendor::rotate_left;

ANYWHERE uint32_t rotate_right(uint32_t word, int count)
{
    return word >> count | word << (32 - count);
}

DEVICE uint32_t swap_bytes(uint32_t word)
{
    return vendor::permute_bytes(word, 0, 0x0123);
}

// Bit 0 is the lowest of word 0.
template <int Words>
struct Bits {
    uint32_t words[Words];

    // Up to 32 bits. Those past the end are zero.
    DEVICE uint32_t get(int at, int width) const
    {
        int word = at / 32, shift = at % 32;
        uint32_t low = word < Words ? words[word] : 0, high = word + 1 < Words ? words[word + 1] : 0;
        return (shift + width > 32 ? vendor::funnel_right(low, high, shift) : low >> shift) & low_bits(width);
    }

    DEVICE uint64_t get64(int at) const { return vendor::from_halves(get(at, 32), get(at + 32, 32)); }

    // The bits must be zero so far, and `value` must fit its width.
    DEVICE void put(int at, int width, uint32_t value)
    {
        words[at / 32] |= value << at % 32;
        if (at % 32 + width > 32)
            words[at / 32 + 1] |= value >> (32 - at % 32);
    }

    DEVICE void set64(int word, uint64_t value)
    {
        words[2 * word] = uint32_t(value);
        words[2 * word + 1] = uint32_t(value >> 32);
    }

    // Like `put`, for a stretch of another string. What would pass the end is dropped.
    template <int OtherWords>
    DEVICE void copy(int at, int width, const Bits<OtherWords> &other, int other_at)
    {
#pragma unroll
        for (int word = 0; word < Words; word++) {
            int first = max(at, 32 * word), end = min(at + width, 32 * word + 32);
            if (first < end)
                words[word] |= other.get(other_at + first - at, end - first) << first % 32;
        }
    }

    DEVICE Bits operator^(const Bits &other) const
    {
        Bits result;
#pragma unroll
        for (int word = 0; word < Words; word++)
            result.words[word] = words[word] ^ other.words[word];
        return result;
    }
};

template <int Words>
DEVICE Bits<Words> choose(bool first, const Bits<Words> &a, const Bits<Words> &b)
{
    Bits<Words> result;
#pragma unroll
    for (int word = 0; word < Words; word++)
        result.words[word] = first ? a.words[word] : b.words[word];
    return result;
}

// Strings move to and from memory in parts of 16 bytes.
template <int Words>
DEVICE uint4 part_of(const Bits<Words> &string, int part)
{
    const uint32_t *words = string.words + 4 * part;
    return {words[0], words[1], words[2], words[3]};
}

DEVICE uint32_t word_of(uint4 part, int word)
{
    return word == 0 ? part.x : word == 1 ? part.y : word == 2 ? part.z : part.w;
}

template <class String, class PartAt>
DEVICE String gather(PartAt part_at)
{
    String string;
#pragma unroll
    for (int part = 0; part < int(sizeof string / sizeof(uint4)); part++) {
        uint4 loaded = part_at(part);
        uint32_t *words = string.words + 4 * part;
        words[0] = loaded.x, words[1] = loaded.y, words[2] = loaded.z, words[3] = loaded.w;
    }
    return string;
}
