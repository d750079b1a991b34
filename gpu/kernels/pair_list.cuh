// The last layer of a Wagner search. It is not scattered: each bucket of the layer before writes its pairs
// in a row, as the bits that the last round compares and the two slots, and the matcher does the rest.
#pragma once

#include "gpu/kernels/matcher.cuh"

// `Shape` is that of the layer whose pairs these are; each of its buckets makes about `Mean`.
template <class Shape, int Mean, int BinBits>
struct PairList {
    using KeyBins = Bins<BinBits, int((size_t(Shape::buckets) * Mean) >> BinBits)>;
    static constexpr int slot_bits = Shape::slot_bits;
    static constexpr int row = Mean + 128; // the longer rows lose about one pair in 5000
    static constexpr int key_bits = 64 - 2 * slot_bits;
    static constexpr uint32_t rows = Shape::buckets;
    static constexpr uint64_t blank = ~uint64_t(0);
    static_assert(key_bits >= BinBits + 32, "an entry holds all that the matcher compares");

    uint64_t *entries; // a pair's position is bucket * row + its number in the bucket
    uint32_t *counts;
    KeyBins bins;

    void lay_out_counts(Arena &arena)
    {
        counts = arena.take<uint32_t>(Shape::buckets);
        bins.lay_out_counts(arena);
    }

    // This part may hold something else until the last round.
    void lay_out_scratch(Arena &arena)
    {
        lay_out_entries(arena);
        bins.lay_out_scratch(arena);
    }

    void lay_out_entries(Arena &arena) { entries = arena.take<uint64_t>(size_t(Shape::buckets) * row); }

    // Every thread of the block calls this. `key_of(pair, key)` returns false for a pair to leave out.
    template <class Bucket, class KeyOf>
    DEVICE void write(const Bucket &bucket, int count, KeyOf key_of) const
    {
        count = min(count, row);
        if (threadIdx.x == 0)
            counts[blockIdx.x] = count;
        bucket.for_each_pair(count, [&](bool wanted, int number, Pair pair) {
            uint64_t key;
            bool kept = key_of(pair, key);
            uint64_t entry = key << 2 * slot_bits | uint32_t(pair.first) << slot_bits | pair.second;
            if (wanted)
                entries[blockIdx.x * row + number] = kept ? entry : blank;
        });
    }

    // The addresses of the two records that the pair at `position` joins.
    DEVICE uint2 parents(uint32_t position) const
    {
        uint32_t slots = uint32_t(entries[position]), bucket = position / row;
        return {Shape::address(bucket, slots >> slot_bits & low_bits(slot_bits)),
                Shape::address(bucket, slots & low_bits(slot_bits))};
    }

    // The whole block calls this.
    DEVICE void prefetch(uint32_t first_row, uint32_t count) const
    {
        constexpr uint32_t line = 128 / sizeof *entries;
        uint32_t end = min(first_row + count, rows) * row;
        for (uint32_t position = first_row * row + threadIdx.x * line; position < end;
             position += blockDim.x * line)
            if (position % row < vendor::read_only(&counts[position / row]))
                vendor::prefetch(entries + position);
    }

    // Leaves the positions of the pairs with equal keys in bins.matches.
    void launch_match(Card &card) const;

    static constexpr int entries_per_thread = 18, threads_max = 1024; // of the sorting kernel
};

// A block is alone on its multiprocessor, with nothing to do while it loads, so an earlier block
// prefetches its rows. The earlier block starts its own loads first.
template <class List>
__global__ void __launch_bounds__(List::threads_max)
    sort_pairs(List list, uint32_t rows_per_block, uint32_t capacity, uint32_t blocks_ahead)
{
    using Sorter = BinSorter<typename List::KeyBins>;
    uint32_t first_row = blockIdx.x * rows_per_block, own_rows = min(rows_per_block, List::rows - first_row);
    auto offset_of = [](int i) { return i * blockDim.x + threadIdx.x; };

    uint64_t keys[List::entries_per_thread];
#pragma unroll
    for (int i = 0; i < List::entries_per_thread; i++) {
        uint32_t offset = offset_of(i), row = offset / List::row;
        bool filled = row < own_rows && offset % List::row < vendor::read_only(&list.counts[first_row + row]);
        keys[i] = filled ? list.entries[first_row * List::row + offset] : List::blank;
    }
    list.prefetch(first_row + blocks_ahead * rows_per_block, rows_per_block);
    // A blank entry is all ones, and a signed shift keeps it so. In the other entries, the copies of the sign
    // bit lie above the bits that the matcher compares.
    static_assert(List::blank == Sorter::absent);
#pragma unroll
    for (uint64_t &key : keys)
        key = int64_t(key) >> 2 * List::slot_bits;
    dynamic_shared<Sorter>().sort(list.bins, keys, capacity, first_row * List::row, offset_of);
}

template <class Shape, int Mean, int BinBits>
void PairList<Shape, Mean, BinBits>::launch_match(Card &card) const
{
    // The more keys a block sorts at once, the longer its runs. The margin is five deviations or more.
    using Sorter = BinSorter<KeyBins>;
    auto capacity_for = [](int taken) { return taken * Mean + taken * Mean / 16 + 512; };
    int taken = threads_max * entries_per_thread / row;
    while (taken > 1 && Sorter::shared_bytes(capacity_for(taken)) > card.shared_available())
        taken--;
    constexpr int warp_entries = vendor::warp_size * entries_per_thread;
    int threads = blocks_for(taken * row, warp_entries) * vendor::warp_size;

    card.launch(sort_pairs<PairList>, blocks_for(rows, taken), threads,
                Sorter::shared_bytes(capacity_for(taken)), *this, uint32_t(taken),
                uint32_t(capacity_for(taken)), uint32_t(card.multiprocessors() / 4));
    launch_match_bins(card, bins);
}
