// Hashimoto, Ethash's inner loop: a hash reads 64 pages of the DAG, and each page chooses the next. The miner
// and the DAG simulator share this walk.
#pragma once

#include "gpu/kernels/bits.cuh"
#include "gpu/kernels/divisor.cuh"

namespace hashimoto
{

// Turing has the shared memory for only four blocks, but with that bound the compiler spills registers.
constexpr int threads = 128, blocks_per_sm = 5;
constexpr uint32_t nonces_per_multiprocessor = 3 << 14; // in one launch
constexpr int accesses = 64;

// A part is the 16 bytes that one lane loads at once. An item of the DAG has 64 bytes, and a page two items.
constexpr int item_parts = 4, page_parts = 8;

using Item = Bits<4 * item_parts>;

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
    uint4 parts[threads][item_parts + 1]; // the unused part keeps threads out of each other's banks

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

// Turns each thread's seed into its mix hash. Eight lanes share each walk, so that they read a page in one
// request. They advance the walks of all their eight seeds in turn, to keep enough reads in flight.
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
