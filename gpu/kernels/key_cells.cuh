// Brings 2^25 keys of 24 bits, stored in the order of their indices, together by their low 16 bits.
//
// Scattering them singly would take two requests each. Here a block splits 256 cells of about 32 entries into
// 256 new cells by 8 bits of the key, and two such passes need no counter in global memory. An entry trades
// the 8 bits for the number of the cell that it came from, and so collects its index:
//
//     at first         key 0-23     index 0-4
//     after one pass   key 8-23     index 0-12
//     after two        key 16-23    index 0-20
//
// Each segment of 2^21 indices is sorted by itself, so a bucket is 16 cells, whose numbers give the rest.
#pragma once

#include "gpu/kernels/buckets.cuh"

struct KeyCells {
    static constexpr uint32_t key_count = 1 << 25, fan_bits = 8, fan = 1 << fan_bits, mean = 32;
    static constexpr uint32_t cell_count = key_count / mean, buckets = fan * fan;
    static constexpr uint32_t slots = 56, parts = slots / 4; // over four deviations
    static constexpr uint32_t bucket_parts = cell_count / buckets * parts;
    static constexpr uint32_t known_index_bits = 21, blank = ~0U;

    uint32_t *keys;
    uint4 *halfway, *sorted;
    // So many segments, a power of two, go through both passes before the next. One leaves 14 MiB of halfway
    // cells, which can stay in the cache; two fill a large card better.
    uint32_t together;

    void lay_out_keys(Arena &arena) { keys = arena.take<uint32_t>(key_count); }

    void lay_out_halfway(Arena &arena, uint32_t segments)
    {
        together = segments;
        halfway = arena.take<uint4>(together * buckets * parts);
    }

    void lay_out_sorted(Arena &arena) { sorted = arena.take<uint4>(cell_count * parts); }

    DEVICE void put(uint32_t index, uint32_t key) const { keys[index] = key | index % mean << 24; }

    void launch_sort(Card &card) const;

    // The calling thread's four entries of a sorted bucket.
    DEVICE uint4 part_of_bucket(uint32_t bucket) const
    {
        uint32_t segment = threadIdx.x / parts, within = segment & (together - 1);
        uint32_t cell = (segment - within) * buckets + bucket * together + within;
        return threadIdx.x < bucket_parts ? sorted[cell * parts + threadIdx.x % parts]
                                          : uint4{blank, blank, blank, blank};
    }
};

struct CellSpace {
    static constexpr int threads = 512;

    uint4 cells[KeyCells::fan * KeyCells::parts];
    uint32_t counts[KeyCells::fan];
};

// A block reads cells that lie in a row. Its new cell c goes to place c * blocks + its own number, so that
// the cells of one value of the key lie in a row too, in the order of their indices.
template <bool First>
__global__ void __launch_bounds__(CellSpace::threads, vendor::blocks_at_once(3, CellSpace::threads))
    split_cells(const uint4 *in, uint4 *out)
{
    constexpr uint32_t fan = KeyCells::fan, parts = KeyCells::parts, blank = KeyCells::blank,
                       threads = CellSpace::threads, in_parts = First ? KeyCells::mean / 4 : parts;
    auto &space = dynamic_shared<CellSpace>();
    uint4 loaded[fan * in_parts / threads];
#pragma unroll
    for (uint32_t i = 0; i < COUNT_OF(loaded); i++) {
        const uint4 *part = in + blockIdx.x * fan * in_parts + i * threads + threadIdx.x;
        loaded[i] = First ? vendor::read_once(part) : *part;
    }
    for (uint32_t i = threadIdx.x; i < fan * parts; i += threads)
        space.cells[i] = {blank, blank, blank, blank};
    if (threadIdx.x < fan)
        space.counts[threadIdx.x] = 0;
    __syncthreads();

#pragma unroll
    for (uint32_t i = 0; i < COUNT_OF(loaded); i++) {
        uint32_t origin = (i * threads + threadIdx.x) / in_parts << KeyCells::known_index_bits;
#pragma unroll
        for (int word = 0; word < 4; word++) {
            uint32_t entry = word_of(loaded[i], word), cell = entry % fan;
            uint32_t slot = entry != blank ? atomicAdd(&space.counts[cell], 1) : blank;
            if (slot < KeyCells::slots)
                reinterpret_cast<uint32_t *>(space.cells)[cell * KeyCells::slots + slot] =
                    origin | entry >> KeyCells::fan_bits;
        }
    }
    __syncthreads();
#pragma unroll
    for (uint32_t i = threadIdx.x; i < fan * parts; i += threads) {
        uint4 *part = out + (i / parts * gridDim.x + blockIdx.x) * parts + i % parts;
        if (First)
            *part = space.cells[i];
        else
            vendor::write_once(part, space.cells[i]);
    }
}

inline void KeyCells::launch_sort(Card &card) const
{
    uint32_t blocks = together * fan, threads = CellSpace::threads;
    card.launch_routine([&] {
        for (uint32_t first = 0; first < cell_count; first += together * buckets) {
            card.launch(split_cells<true>, blocks, threads, sizeof(CellSpace),
                        reinterpret_cast<const uint4 *>(keys + first * mean), halfway);
            card.launch(split_cells<false>, blocks, threads, sizeof(CellSpace), halfway,
                        sorted + first * parts);
        }
    });
}

// The indices in one bucket whose keys occur more than once: the others, an eighth, can be in no pair.
template <int Slots, int Threads>
struct PairedIndices {
    uint32_t indices[Slots];

    // Every thread of the block calls this with its `part_of_bucket`. It returns their number.
    DEVICE int list(uint4 own)
    {
        constexpr uint32_t blank = KeyCells::blank;
        static_assert(KeyCells::bucket_parts <= Threads && KeyCells::fan <= Threads);
        if (threadIdx.x < KeyCells::fan)
            uses[threadIdx.x] = 0;
        if (threadIdx.x == 0)
            count = 0;
        __syncthreads();
#pragma unroll
        for (int word = 0; word < 4; word++)
            if (word_of(own, word) != blank)
                atomicAdd(&uses[word_of(own, word) % KeyCells::fan], 1);
        __syncthreads();

        bool paired[4];
        uint32_t own_count = 0;
#pragma unroll
        for (int word = 0; word < 4; word++)
            own_count += paired[word] =
                word_of(own, word) != blank && uses[word_of(own, word) % KeyCells::fan] > 1;
        uint32_t place = reserve(count, own_count),
                 high_bits = threadIdx.x / KeyCells::parts << KeyCells::known_index_bits;
#pragma unroll
        for (int word = 0; word < 4; word++)
            if (paired[word] && place < Slots)
                indices[place++] = high_bits | word_of(own, word) >> KeyCells::fan_bits;
        __syncthreads();
        return min(count, Slots);
    }

private:
    uint32_t uses[KeyCells::fan];
    uint32_t count;
};
