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
    static constexpr uint32_t threads = 512; // of a block that splits cells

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

    static DEVICE uint4 blanks() { return {blank, blank, blank, blank}; }

    // Four entries of a sorted bucket. Past `bucket_parts` they are blank.
    DEVICE uint4 part_of_bucket(uint32_t bucket, uint32_t part) const
    {
        uint32_t segment = part / parts, within = segment & (together - 1);
        uint32_t cell = (segment - within) * buckets + bucket * together + within;
        return part < bucket_parts ? sorted[cell * parts + part % parts] : blanks();
    }

    // The next 8 bits of an entry's key. A blank keeps its top bit, and so gets a number that is no digit.
    static DEVICE uint32_t digit_of(uint32_t entry) { return entry & (1U << 31 | (fan - 1)); }

    // The index of an entry in that part of a sorted bucket.
    static DEVICE uint32_t index_of(uint32_t entry, uint32_t part)
    {
        return part / parts << known_index_bits | entry >> fan_bits;
    }
};

// Where a block puts its new cells together. All at once they take 57 KiB, so a block that may not have that
// much makes them in two `Batches`.
template <uint32_t Batches>
struct CellSpace {
    static constexpr uint32_t cells = KeyCells::fan / Batches;

    uint4 parts[cells * KeyCells::parts];
    uint32_t counts[KeyCells::fan];

    // Leaves out the entries that belong to another batch, and those that find their cell full.
    DEVICE void add(uint32_t batch, uint32_t entry, uint32_t old_cell)
    {
        uint32_t cell = KeyCells::digit_of(entry) - batch * cells;
        uint32_t slot = cell < cells ? atomicAdd(&counts[batch * cells + cell], 1) : KeyCells::slots;
        if (slot < KeyCells::slots)
            reinterpret_cast<uint32_t *>(parts)[cell * KeyCells::slots + slot] =
                old_cell << KeyCells::known_index_bits | entry >> KeyCells::fan_bits;
    }
};

// A block reads cells that lie in a row. Its new cell c goes to place c * blocks + its own number, so that
// the cells of one value of the key lie in a row too, in the order of their indices. Two batches
// take more registers, so they have no bound on the blocks.
template <uint32_t Batches, bool First>
__global__ void __launch_bounds__(KeyCells::threads,
                                  vendor::blocks_at_once(Batches == 1 ? 3 : 0, KeyCells::threads,
                                                         sizeof(CellSpace<Batches>)))
    split_cells(const uint4 *in, uint4 *out)
{
    constexpr uint32_t fan = KeyCells::fan, parts = KeyCells::parts, threads = KeyCells::threads,
                       in_parts = First ? KeyCells::mean / 4 : parts, turns = fan * in_parts / threads;
    using Space = CellSpace<Batches>;
    auto &space = dynamic_shared<Space, sizeof(Space)>();
    uint4 loaded[turns];
#pragma unroll
    for (uint32_t turn = 0; turn < turns; turn++) {
        const uint4 *part = in + blockIdx.x * fan * in_parts + turn * threads + threadIdx.x;
        loaded[turn] = First ? vendor::read_once(part) : *part;
    }
    if (threadIdx.x < fan)
        space.counts[threadIdx.x] = 0;

#pragma unroll 1
    for (uint32_t batch = 0; batch < Batches; batch++) {
        // Each thread blanks the parts that it wrote out in the batch before, so no barrier lies between.
        for (uint32_t i = threadIdx.x; i < COUNT_OF(space.parts); i += threads)
            space.parts[i] = KeyCells::blanks();
        __syncthreads();
#pragma unroll
        for (uint32_t turn = 0; turn < turns; turn++)
#pragma unroll
            for (int word = 0; word < 4; word++)
                space.add(batch, word_of(loaded[turn], word), (turn * threads + threadIdx.x) / in_parts);
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < COUNT_OF(space.parts); i += threads) {
            uint32_t cell = batch * Space::cells + i / parts;
            uint4 *part = out + (cell * gridDim.x + blockIdx.x) * parts + i % parts;
            if (First)
                *part = space.parts[i];
            else
                vendor::write_once(part, space.parts[i]);
        }
    }
}

template <uint32_t Batches>
void launch_splits(Card &card, const KeyCells &cells)
{
    constexpr size_t shared = sizeof(CellSpace<Batches>);
    uint32_t blocks = cells.together * KeyCells::fan;
    for (uint32_t first = 0; first < KeyCells::cell_count; first += cells.together * KeyCells::buckets) {
        card.launch(split_cells<Batches, true>, blocks, KeyCells::threads, shared,
                    reinterpret_cast<const uint4 *>(cells.keys + first * KeyCells::mean), cells.halfway);
        card.launch(split_cells<Batches, false>, blocks, KeyCells::threads, shared, cells.halfway,
                    cells.sorted + first * KeyCells::parts);
    }
}

inline void KeyCells::launch_sort(Card &card) const
{
    bool at_once = sizeof(CellSpace<1>) <= card.shared_available();
    (at_once ? launch_splits<1> : launch_splits<2>)(card, *this);
}
