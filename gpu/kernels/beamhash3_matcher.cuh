// The last round of BeamHash III: among 2^25 rough mixes, finds the couples that may be equal.
//
// Round 4 writes each mix straight into one of a few thousand bins, as 8 bytes. The bins' open ends are few
// enough to stay in any card's cache, which joins the small writes into whole lines. A block then reads one
// bin into registers, so each entry crosses the memory bus twice in all.
#pragma once

#include "gpu/kernels/beamhash3_summary.cuh"
#include "gpu/runtime/card.cuh"

namespace beamhash3
{

constexpr int bin_bits = 12;

// A pair of layer 3. From bit 0: the high part of its mix, the bits of the low part that did not choose the
// bin, and its origin.
struct BinEntry {
    static constexpr int tag_width = RoughMix::high_width + RoughMix::low_width - bin_bits;
    static_assert(tag_width + Origin::bits <= 64);

    uint64_t bits;

    static DEVICE BinEntry of(RoughMix mix, Origin origin)
    {
        uint32_t tag = mix.low >> bin_bits << RoughMix::high_width | mix.high;
        return {(uint64_t(origin.bucket) << 2 * Origin::slot_bits | origin.slots) << tag_width | tag};
    }

    DEVICE uint32_t tag() const { return bits & low_bits(tag_width); }

    DEVICE Origin origin() const
    {
        return {uint32_t(bits >> (tag_width + 2 * Origin::slot_bits)),
                uint32_t(bits >> tag_width) & low_bits(2 * Origin::slot_bits)};
    }
};

struct RoughMatches {
    static constexpr uint32_t capacity = 12 << 10;

    uint32_t count;
    BinEntry couples[capacity][2];

    DEVICE uint32_t size() const { return min(count, capacity); }
};

struct MixBins {
    // A bin has room for a sixteenth more than its mean, which is over five deviations.
    static constexpr uint32_t bins = 1 << bin_bits, mean = (1 << index_bits) / bins, slots = mean + mean / 16;
    static constexpr uint32_t counter_stride = 8; // counters that share a sector would queue for it

    BinEntry *table;
    uint32_t *counts; // zero between searches
    RoughMatches *matches;

    void lay_out_counts(Arena &arena)
    {
        counts = arena.take<uint32_t>(bins * counter_stride);
        matches = arena.take<RoughMatches>(1);
    }

    void lay_out_table(Arena &arena) { table = arena.take<BinEntry>(bins * slots); }

    DEVICE uint32_t &count(uint32_t bin) const { return counts[bin * counter_stride]; }

    DEVICE void add(RoughMix mix, Origin origin) const
    {
        uint32_t bin = mix.low % bins, slot = atomicAdd(&count(bin), 1);
        if (slot < slots)
            table[bin * slots + slot] = BinEntry::of(mix, origin);
    }
};

// The shared memory of the block that searches one bin.
//
// Tags are first compared without their low 11 bits, by which they fall into cells. The carries put one
// couple in 2400 on both sides of a cell's edge, and that couple is lost. The entries that share a cell with
// another, one in 8, are the suspects, and only they are compared in full.
struct BinSearch {
    static constexpr uint32_t entries_per_thread = 17, threads = MixBins::slots / entries_per_thread;
    static constexpr uint32_t cell_width = 1 << 11, cells = (1 << BinEntry::tag_width) / cell_width;
    static constexpr uint32_t suspects_max = MixBins::mean * 5 / 32, none = 0xffff;

    uint4 maps[2][cells / 128]; // a bit for each cell: whether it has an entry, and whether it has two
    BinEntry suspects[suspects_max];
    uint32_t suspect_count;
    // Suspects are chained by the low bits of their cell.
    uint32_t newest[threads];
    uint16_t older[suspects_max];

    DEVICE void clear()
    {
        for (uint32_t i = threadIdx.x; i < COUNT_OF(maps[0]); i += threads)
            maps[0][i] = maps[1][i] = {};
        newest[threadIdx.x] = none;
        if (threadIdx.x == 0)
            suspect_count = 0;
    }

    DEVICE void mark(BinEntry entry)
    {
        if (atomicOr(&word_of(0, entry), bit_of(entry)) & bit_of(entry))
            atomicOr(&word_of(1, entry), bit_of(entry));
    }

    DEVICE void keep_if_suspect(BinEntry entry)
    {
        uint32_t place = word_of(1, entry) & bit_of(entry) ? atomicAdd(&suspect_count, 1) : suspects_max;
        if (place < suspects_max)
            suspects[place] = entry;
    }

    DEVICE void report_couples(RoughMatches &matches)
    {
        uint32_t count = min(suspect_count, suspects_max);
        for (uint32_t i = threadIdx.x; i < count; i += threads)
            older[i] = atomicExch(&newest[cell_of(suspects[i]) % threads], i);
        __syncthreads();
        for (uint32_t i = threadIdx.x; i < count; i += threads)
            for (uint32_t other = older[i]; other != none; other = older[other]) {
                if (suspects[i].tag() - suspects[other].tag() + RoughMix::tolerance > 2 * RoughMix::tolerance)
                    continue;
                uint32_t place = atomicAdd(&matches.count, 1);
                if (place < RoughMatches::capacity) {
                    matches.couples[place][0] = suspects[i];
                    matches.couples[place][1] = suspects[other];
                }
            }
    }

private:
    static DEVICE uint32_t cell_of(BinEntry entry) { return entry.tag() / cell_width; }
    static DEVICE uint32_t bit_of(BinEntry entry) { return 1U << cell_of(entry) % 32; }

    DEVICE uint32_t &word_of(int map, BinEntry entry)
    {
        return reinterpret_cast<uint32_t *>(maps[map])[cell_of(entry) / 32];
    }
};

// A block for each bin. The count of the matches must be zero.
static __global__ void __launch_bounds__(BinSearch::threads,
                                         vendor::blocks_at_once(1024 / BinSearch::threads, BinSearch::threads,
                                                                sizeof(BinSearch))) match_mixes(MixBins bins)
{
    __shared__ BinSearch search;
    uint32_t count = bins.count(blockIdx.x);
    BinEntry entries[BinSearch::entries_per_thread];
    auto for_each_entry = [&](auto visit) {
#pragma unroll
        for (uint32_t i = 0; i < COUNT_OF(entries); i++)
            if (int(i * BinSearch::threads) < int(count - threadIdx.x))
                visit(entries[i], i);
    };
    const BinEntry *own = bins.table + blockIdx.x * MixBins::slots + threadIdx.x;
    for_each_entry([&](BinEntry &entry, uint32_t i) { entry = own[i * BinSearch::threads]; });
    search.clear();
    __syncthreads();
    if (threadIdx.x == 0)
        bins.count(blockIdx.x) = 0;
    for_each_entry([&](BinEntry entry, uint32_t) { search.mark(entry); });
    __syncthreads();
    for_each_entry([&](BinEntry entry, uint32_t) { search.keep_if_suspect(entry); });
    __syncthreads();
    search.report_couples(*bins.matches);
}

} // namespace beamhash3
