// Ethash's walk through the DAG, which the miner and the DAG simulator share.
#pragma once

#include "gpu/kernels/bits.cuh"

namespace hashimoto
{

constexpr int threads = 128, blocks_per_sm = 5;
constexpr uint32_t nonces_per_multiprocessor = 3 << 14; // in one launch
constexpr int accesses = 64, item_parts = 4, page_parts = 8;

using Item = Bits<4 * item_parts>;

// Division by a number that is fixed for a launch, in a few instructions.
struct Divisor {
    uint32_t value, reciprocal;

    Divisor(uint32_t divisor = 1) : value(divisor), reciprocal(~0U / divisor) {}

    // The estimate is right or one too small.
    DEVICE uint32_t remainder(uint32_t number) const
    {
        uint32_t rest = number - vendor::multiply_high(number, reciprocal) * value;
        return min(rest, rest - value);
    }

    DEVICE uint32_t quotient(uint32_t number) const
    {
        uint32_t estimate = vendor::multiply_high(number, reciprocal);
        return estimate + (number - estimate * value >= value);
    }
};

DEVICE uint32_t fnv(uint32_t a, uint32_t b)
{
    return a * 0x01000193 ^ b;
}

DEVICE uint4 fnv(uint4 a, uint4 b)
{
    return {fnv(a.x, b.x), fnv(a.y, b.y), fnv(a.z, b.z), fnv(a.w, b.w)};
}

// An item for each thread of the block, in shared memory, where its neighbours can take parts of it.
struct Items {
    uint4 parts[threads][item_parts + 1]; // the gap spreads them over the banks

    DEVICE void put_own(const Item &item)
    {
#pragma unroll
        for (int part = 0; part < item_parts; part++)
            parts[threadIdx.x][part] = part_of(item, part);
        vendor::sync_warp();
    }

    DEVICE Item own() const
    {
        vendor::sync_warp();
        return gather<Item>([&](int part) { return parts[threadIdx.x][part]; });
    }
};

// Turns each thread's seed into its mix hash. Eight lanes share each walk and so read a page in one request;
// they take their eight walks side by side, to keep enough reads in flight.
template <class PageAt>
DEVICE Bits<8> walk(const Items &seeds, Divisor pages, PageAt page_at)
{
    constexpr int walks = page_parts;
    uint32_t part = threadIdx.x % page_parts, first = threadIdx.x - part;
    uint4 mix[walks];
    uint32_t first_word[walks];
#pragma unroll
    for (int i = 0; i < walks; i++) {
        mix[i] = seeds.parts[first + i][part % item_parts];
        first_word[i] = seeds.parts[first + i][0].x;
    }
#pragma unroll 1
    for (uint32_t access = 0; access < accesses; access += 4) {
#pragma unroll
        for (int word = 0; word < 4; word++) {
            uint4 loaded[walks];
#pragma unroll
            for (int i = 0; i < walks; i++) {
                uint32_t page = pages.remainder(fnv((access + word) ^ first_word[i], word_of(mix[i], word)));
                loaded[i] =
                    vendor::read_once(page_at(vendor::from_lane(page, access / 4, page_parts)) + part);
            }
#pragma unroll
            for (int i = 0; i < walks; i++)
                mix[i] = fnv(mix[i], loaded[i]);
        }
    }

    __shared__ uint32_t mix_hashes[threads][page_parts + 1];
#pragma unroll
    for (int i = 0; i < walks; i++)
        mix_hashes[first + i][part] = fnv(fnv(fnv(mix[i].x, mix[i].y), mix[i].z), mix[i].w);
    vendor::sync_warp();
    Bits<8> mix_hash;
#pragma unroll
    for (int word = 0; word < 8; word++)
        mix_hash.words[word] = mix_hashes[threadIdx.x][word];
    return mix_hash;
}

} // namespace hashimoto
