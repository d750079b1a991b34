// Finds the few equal keys among tens of millions, which is all that the last round of a search has to do.
//
// Nothing but the key matters there, so records shrink to 8 bytes. A block sorts thousands of them into
// bins in shared memory and writes runs, for a fraction of the requests that scattering them singly takes.
// A second kernel streams each bin through two Bloom filters and compares what is left.
//
// Only the low BinBits + 32 bits of a key are compared. The caller checks each match in full.
#pragma once

#include "gpu/kernels/buckets.cuh"

struct alignas(8) Tagged {
    uint32_t tag;      // the key's bits above those of the bin
    uint32_t position; // the caller's name for the record
};

struct Matches {
    static constexpr uint32_t capacity = 1 << 14;

    uint32_t count;
    uint2 positions[capacity];

    DEVICE uint32_t size() const { return min(count, capacity); }
};

// Room for `Mean` keys a bin, with a margin of well over five deviations.
template <int BinBits, int Mean>
struct Bins {
    static constexpr int bin_bits = BinBits, bins = 1 << BinBits;
    static constexpr uint32_t slots = Mean + Mean / 32 + 768;

    static_assert(Mean <= 1 << 16, "the filters would let more suspects through than there is room for");

    Tagged *table;
    uint32_t *counts; // zero between searches
    Matches *matches;

    void lay_out_counts(Arena &arena)
    {
        counts = arena.take<uint32_t>(bins);
        matches = arena.take<Matches>(1);
    }

    void lay_out_scratch(Arena &arena) { table = arena.take<Tagged>(size_t(bins) * slots); }
};

// Sorts a block's keys into bins. It lies at the start of dynamic shared memory, and its keys follow it.
template <class Bins>
class BinSorter
{
public:
    static constexpr uint64_t absent = ~uint64_t(0);

    static constexpr size_t shared_bytes(int capacity)
    {
        return sizeof(BinSorter) + capacity * sizeof(Tagged);
    }

    // Every thread brings `Keys` keys, some perhaps `absent`. Key i of a thread gets the position
    // `first_position + offset_of(i)`, where the offset is below 2^20. Keys past `capacity` are dropped.
    template <int Keys, class OffsetOf>
    DEVICE void sort(const Bins &out, const uint64_t (&keys)[Keys], uint32_t capacity,
                     uint32_t first_position, OffsetOf offset_of)
    {
        for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
            cursors[bin] = 0;
        if (threadIdx.x == 0)
            total = 0;
        if (threadIdx.x == 0 && blockIdx.x == 0)
            out.matches->count = 0;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < Keys; i++)
            if (keys[i] != absent)
                atomicAdd(&cursors[keys[i] % bins], 1);
        __syncthreads();
        reserve_runs(out, capacity);
        __syncthreads();
#pragma unroll
        for (int i = 0; i < Keys; i++) {
            uint32_t bin = keys[i] % bins;
            uint32_t place = keys[i] != absent ? atomicAdd(&cursors[bin], 1) : capacity;
            if (place < capacity)
                staged()[place] = {uint32_t(keys[i] >> Bins::bin_bits), bin << offset_bits | offset_of(i)};
        }
        __syncthreads();
        for (uint32_t place = threadIdx.x; place < min(total, capacity); place += blockDim.x) {
            Tagged key = staged()[place];
            uint32_t bin = key.position >> offset_bits, slot = place + slot_less_place[bin];
            if (slot < Bins::slots)
                out.table[bin * Bins::slots + slot] = {key.tag, first_position +
                                                                    (key.position & low_bits(offset_bits))};
        }
    }

private:
    static constexpr int bins = Bins::bins, offset_bits = 20;

    // Turns each bin's count into its first place in shared memory, and takes its slots in global memory.
    DEVICE void reserve_runs(const Bins &out, uint32_t capacity)
    {
        for (int bin = threadIdx.x; bin < bins; bin += blockDim.x) {
            uint32_t count = cursors[bin], start = reserve(total, count);
            cursors[bin] = start;
            slot_less_place[bin] =
                atomicAdd(&out.counts[bin], min(count, capacity - min(start, capacity))) - start;
        }
    }

    DEVICE Tagged *staged()
    {
        return reinterpret_cast<Tagged *>(this + 1);
    }

    alignas(Tagged) uint32_t cursors[bins];
    uint32_t slot_less_place[bins];
    uint32_t total;
};

// Three bits of one word stand for a tag, so that one atomic both tests and sets them.
template <int Words, uint32_t Multiplier>
struct BloomFilter {
    uint32_t words[Words];

    DEVICE void clear()
    {
        for (int i = threadIdx.x; i < Words; i += blockDim.x)
            words[i] = 0;
    }

    // Returns whether the tag may have been there already.
    DEVICE bool add(uint32_t tag)
    {
        return (~atomicOr(&words[word_of(tag)], bits_of(tag)) & bits_of(tag)) == 0;
    }
    DEVICE bool may_hold(uint32_t tag) const { return (~words[word_of(tag)] & bits_of(tag)) == 0; }

private:
    static DEVICE uint32_t word_of(uint32_t tag) { return vendor::multiply_high(tag * Multiplier, Words); }
    static DEVICE uint32_t bits_of(uint32_t tag)
    {
        return 1U << tag % 32 | 1U << tag / 32 % 32 | 1U << tag / 1024 % 32;
    }
};

// The shared memory of the block that searches one bin. In the fullest bins, of 2^16 keys, the filters let
// 2650 suspects through, give or take 60.
struct MatchSpace {
    static constexpr int threads = 1024, suspects_max = 3264, chains = 2048;
    static constexpr uint16_t none = 0xffff;

    BloomFilter<2048, 0x85ebca6b> seen_twice;
    uint32_t suspect_count;
    union {
        BloomFilter<10238, 0x9e3779b1> seen;
        struct {
            Tagged keys[suspects_max];
            uint32_t newest[chains];
            uint16_t older[suspects_max];
        } suspects;
    };
};
static_assert(sizeof(MatchSpace) <= 48 * 1024, "a GTX 10 gives a block no more");

// Calls `visit` for each key of a bin, with several loads in flight.
template <class Visit>
DEVICE void stream_bin(const Tagged *keys, uint32_t count, bool backwards, Visit visit)
{
    constexpr uint32_t loads = 6, step = 2 * loads * MatchSpace::threads;
    uint32_t steps = (count + step - 1) / step;
    for (uint32_t done = 0; done < steps; done++) {
        uint32_t first = (backwards ? steps - 1 - done : done) * step + 2 * threadIdx.x;
        uint4 two[loads];
#pragma unroll
        for (uint32_t i = 0, at = first; i < loads; i++, at += step / loads)
            if (at < count)
                two[i] = *reinterpret_cast<const uint4 *>(keys + at);
#pragma unroll
        for (uint32_t i = 0, at = first; i < loads; i++, at += step / loads) {
            if (at < count)
                visit(Tagged{two[i].x, two[i].y});
            if (at + 1 < count)
                visit(Tagged{two[i].z, two[i].w});
        }
    }
}

// One large block to a multiprocessor keeps so few bins open that the second pass finds most of them cached.
template <class Bins>
__global__ void __launch_bounds__(MatchSpace::threads, 1) match_bins(Bins in)
{
    auto &space = dynamic_shared<MatchSpace, sizeof(MatchSpace)>();
    auto &suspects = space.suspects;
    const Tagged *keys = in.table + blockIdx.x * Bins::slots;
    uint32_t count = min(in.counts[blockIdx.x], Bins::slots);
    space.seen.clear();
    space.seen_twice.clear();
    __syncthreads();
    if (threadIdx.x == 0)
        in.counts[blockIdx.x] = space.suspect_count = 0;

    stream_bin(keys, count, false, [&](Tagged key) {
        if (space.seen.add(key.tag))
            space.seen_twice.add(key.tag);
    });
    __syncthreads();
    for (int chain = threadIdx.x; chain < MatchSpace::chains; chain += blockDim.x)
        suspects.newest[chain] = MatchSpace::none;
    __syncthreads();

    // Backwards, because the end of the bin is the part most likely to be still in the cache.
    stream_bin(keys, count, true, [&](Tagged key) {
        if (!space.seen_twice.may_hold(key.tag))
            return;
        uint32_t place = atomicAdd(&space.suspect_count, 1);
        if (place < MatchSpace::suspects_max)
            suspects.keys[place] = key;
    });
    __syncthreads();

    uint32_t suspect_count = min(space.suspect_count, uint32_t(MatchSpace::suspects_max));
    for (uint32_t i = threadIdx.x; i < suspect_count; i += blockDim.x)
        suspects.older[i] = atomicExch(&suspects.newest[suspects.keys[i].tag % MatchSpace::chains], i);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < suspect_count; i += blockDim.x)
        for (uint16_t other = suspects.older[i]; other != MatchSpace::none; other = suspects.older[other]) {
            if (suspects.keys[i].tag != suspects.keys[other].tag)
                continue;
            uint32_t place = atomicAdd(&in.matches->count, 1);
            if (place < Matches::capacity)
                in.matches->positions[place] = {suspects.keys[i].position, suspects.keys[other].position};
        }
}

template <class Bins>
void launch_match_bins(Card &card, const Bins &bins)
{
    card.launch(match_bins<Bins>, Bins::bins, MatchSpace::threads, sizeof(MatchSpace), bins);
}
