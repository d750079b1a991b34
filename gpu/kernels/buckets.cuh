// One round of Wagner's algorithm: a block loads a bucket, lists its colliding pairs, and scatters what they
// join to into the buckets of the next layer.
#pragma once

#include "gpu/kernels/bits.cuh"
#include "gpu/runtime/card.cuh"

// The shape of one list of nodes. Of a node's colliding bits, some choose its bucket; the other `KeyBits`
// are the first bits of its record. A bucket drops records past `Slots` and pairs past `Pairs`. With two
// `Planes`, the first halves of all buckets lie before all their second halves.
template <int Bytes, int BucketBits, int KeyBits, int Slots, int Pairs, int Planes = 1>
struct LayerShape {
    using Record = Bits<Bytes / sizeof(uint32_t)>;
    static constexpr int parts = Bytes / sizeof(uint4);
    static constexpr int bucket_bits = BucketBits, buckets = 1 << BucketBits;
    static constexpr int key_bits = KeyBits, keys = 1 << KeyBits;
    static constexpr int slots = Slots, slot_bits = bits_for(Slots), pairs = Pairs;
    static constexpr size_t total_parts = size_t(buckets) * slots * parts;

    // Counters that share a sector queue for it; too many sectors fall out of the cache.
    static constexpr int counter_stride = BucketBits <= 14 ? 8 : 1 << (18 - BucketBits);

    static DEVICE uint32_t address(uint32_t bucket, uint32_t slot)
    {
        static_assert(Planes <= 2 && Slots % Planes == 0);
        constexpr uint32_t row = Slots / Planes;
        return bucket * row + slot + (Planes > 1 && slot >= row ? (buckets - 1) * row : 0);
    }
};

// A layer in global memory. Counts are zero between searches.
template <class Shape>
struct Layer {
    using Record = typename Shape::Record;
    static constexpr int parts = Shape::parts;

    uint4 *table;
    uint32_t *counts;

    static uint32_t *take_counts(Arena &arena)
    {
        return arena.take<uint32_t>(Shape::buckets * Shape::counter_stride);
    }

    DEVICE uint32_t &count(uint32_t bucket) const { return counts[bucket * Shape::counter_stride]; }

    DEVICE uint32_t size(uint32_t bucket) const { return min(count(bucket), uint32_t(Shape::slots)); }

    DEVICE void empty(uint32_t bucket) const
    {
        if (threadIdx.x == 0)
            count(bucket) = 0;
    }

    DEVICE Record read(uint32_t address) const
    {
        return gather<Record>([&](int part) { return table[size_t(address) * parts + part]; });
    }

    // The whole warp calls this. Memory charges by the request, so neighbouring lanes first trade parts and
    // then write each record together, in one.
    DEVICE void scatter(bool wanted, uint32_t bucket, Record record) const
    {
        constexpr uint32_t nowhere = ~0U;
        uint32_t slot = wanted ? atomicAdd(&count(bucket), 1) : nowhere;
        transpose(record);
        uint32_t own_address = slot < Shape::slots ? Shape::address(bucket, slot) : nowhere;
#pragma unroll
        for (int owner = 0; owner < parts; owner++) {
            uint32_t address = parts > 1 ? vendor::from_lane(own_address, owner, parts) : own_address;
            if (address != nowhere)
                table[size_t(address) * parts + threadIdx.x % parts] = part_of(record, owner);
        }
    }

private:
    // In each group of `parts` lanes, part p of lane l becomes part l of lane p.
    static DEVICE void transpose(Record &record)
    {
#pragma unroll
        for (int distance = 1; distance < parts; distance *= 2) {
            bool upper = threadIdx.x & distance;
#pragma unroll
            for (int word = 0; word < 4 * parts; word++) {
                if (word / 4 & distance)
                    continue;
                uint32_t &low = record.words[word], &high = record.words[word + 4 * distance];
                uint32_t received = vendor::from_lane_xor(upper ? low : high, distance);
                low = upper ? received : low;
                high = upper ? high : received;
            }
        }
    }
};

// Two slots of one bucket.
struct Pair {
    uint32_t first, second;
};

// Takes `count` places from `total`, with one atomic for the whole warp, and returns the first.
DEVICE uint32_t reserve(uint32_t &total, uint32_t count)
{
    uint32_t end = count, warp_start = 0;
#pragma unroll
    for (int distance = 1; distance < vendor::warp_size; distance *= 2) {
        uint32_t below = vendor::from_lane_below(end, distance);
        if (vendor::lane() >= distance)
            end += below;
    }
    if (vendor::lane() == vendor::warp_size - 1)
        warp_start = atomicAdd(&total, end);
    return vendor::from_lane(warp_start, vendor::warp_size - 1) + end - count;
}

// One bucket of a layer, in shared memory. Every thread of the block makes every call.
template <class Shape, int Threads>
class Bucket
{
public:
    using Record = typename Shape::Record;

    // Returns the number of colliding pairs, and leaves the layer's bucket empty for the next search. What
    // `meanwhile` does hides the time that the records take to come.
    template <class Meanwhile>
    DEVICE int load(const Layer<Shape> &layer, uint32_t number, Meanwhile meanwhile)
    {
        int count = layer.size(number);
        // The first three quarters of the slots are nearly always filled, so their loads do not wait for the
        // count.
#pragma unroll
        for (int turn = 0, i = threadIdx.x; turn < blocks_for(Shape::slots * parts, Threads);
             turn++, i += Threads)
            if ((turn + 1) * Threads <= Shape::slots * parts * 3 / 4 || i < count * parts)
                vendor::start_copy(&stored[place(i / parts, i % parts)],
                                   layer.table + size_t(Shape::address(number, i / parts)) * parts +
                                       i % parts);
        meanwhile();
        vendor::finish_copies();
        int pair_total = list_pairs(count);
        layer.empty(number);
        return pair_total;
    }

    // Calls `join(wanted, number, pair)` in whole warps. A lane past the end gets the last pair, unwanted.
    template <class Join>
    DEVICE void for_each_pair(int count, Join join) const
    {
        for (int number = threadIdx.x; number - vendor::lane() < count; number += Threads) {
            uint32_t pair = pairs[min(number, count - 1)];
            join(number < count, number, Pair{pair & 0xffff, groups[pair >> 16]});
        }
    }

    DEVICE Record operator[](int slot) const
    {
        return gather<Record>([&](int part) { return stored[place(slot, part)]; });
    }

private:
    static constexpr int parts = Shape::parts;
    // Two records miss each other only if both found their key's group full. With two records to a key, room
    // for 10 loses one pair in a million.
    static constexpr uint32_t group_room = 5 * (Shape::slots / Shape::keys);

    // Records that share their banks keep their parts in different orders, so that reading the same part of
    // many records uses all the banks.
    static DEVICE uint32_t place(uint32_t slot, uint32_t part)
    {
        return slot * parts + (part ^ (slot * parts / 8 % parts));
    }

    // Listing the pairs first lets full warps do the joining, although most records have no partner or one
    // and a few have many. A record pairs with those that joined its key's group before it.
    DEVICE int list_pairs(int count)
    {
        for (int key = threadIdx.x; key < Shape::keys; key += Threads)
            group_sizes[key] = 0;
        if (threadIdx.x == 0)
            pair_count = 0;
        __syncthreads();

        constexpr int turns = blocks_for(Shape::slots, Threads);
        uint32_t group[turns], partners[turns], own_pairs = 0;
#pragma unroll
        for (int turn = 0; turn < turns; turn++) {
            int slot = turn * Threads + threadIdx.x;
            partners[turn] = 0;
            if (slot >= count)
                continue;
            uint32_t key = stored[place(slot, 0)].x % Shape::keys;
            group[turn] = key * group_room;
            partners[turn] = min(atomicAdd(&group_sizes[key], 1), group_room);
            if (partners[turn] < group_room)
                groups[group[turn] + partners[turn]] = slot;
            own_pairs += partners[turn];
        }
        uint32_t next = reserve(pair_count, own_pairs);
#pragma unroll
        for (int turn = 0; turn < turns; turn++) {
            uint32_t pair = group[turn] << 16 | (turn * Threads + threadIdx.x);
            uint32_t end = min(next + partners[turn], uint32_t(Shape::pairs));
#pragma unroll 1
            for (; next < end; pair += 1 << 16)
                pairs[next++] = pair;
        }
        __syncthreads();
        return min(pair_count, uint32_t(Shape::pairs));
    }

    uint4 stored[Shape::slots * parts];
    uint32_t group_sizes[Shape::keys];
    uint32_t pairs[Shape::pairs]; // low half: a slot; high half: the other's place in `groups`
    uint32_t pair_count;
    uint16_t groups[Shape::keys * group_room]; // the first slots that hold each key
};
