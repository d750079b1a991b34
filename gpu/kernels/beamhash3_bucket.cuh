// One bucket of a BeamHash III layer in shared memory, and the list of its colliding pairs.
//
// A bucket holds about 256 records. With records of 64 bytes it then takes a little under a third of 64 KiB,
// so that three blocks are resident on the smallest multiprocessors. Every thread of the block makes every
// call.
#pragma once

#include "gpu/kernels/beamhash3_nodes.cuh"
#include "gpu/kernels/buckets.cuh"

namespace beamhash3
{

// Both lie three deviations or more above the mean of 256. What does not fit costs about one solution in a
// thousand.
constexpr int bucket_slots = 304, bucket_pairs = 448;

// Larger blocks leave warps idle, as a bucket has work for only eight.
constexpr int round_threads = 128;

template <int Bytes, int Planes = 1, int Slots = bucket_slots>
struct ShapeOf : LayerShape<Bytes, bucket_bits, key_bits, Slots, bucket_pairs, Planes> {
    // With so many buckets no counter is busy, and packed ones stay in a small cache.
    static constexpr int counter_stride = 1;
};

// Finds the records that share a key, gives them neighbouring places, and lists each pair of places. A record
// without a partner, as one in seven is, gets no place.
class PairFinder
{
public:
    static constexpr uint32_t key_count = 1 << key_bits, no_key = key_count;

    // A barrier must lie between this and `find`.
    DEVICE void clear()
    {
        groups[threadIdx.x] = 0;
        if (threadIdx.x == 0)
            taken = 0, first_refused = ~0U;
    }

    // Each thread brings `Keys` keys, some perhaps `no_key`, and `put(i, place)` tells it where key i
    // belongs.
    template <int Keys, class Put>
    DEVICE void find(const uint32_t (&keys)[Keys], Put put)
    {
        uint32_t ranks[Keys];
#pragma unroll
        for (int i = 0; i < Keys; i++)
            if (keys[i] < no_key)
                ranks[i] = atomicAdd(&groups[keys[i]], 1);
        __syncthreads();
        groups[threadIdx.x] = lay_out_group(min(groups[threadIdx.x], group_max));
        __syncthreads();
#pragma unroll
        for (int i = 0; i < Keys; i++) {
            uint32_t group = keys[i] < no_key ? groups[keys[i]] : 0;
            if (group && ranks[i] < group % 16)
                put(i, group / 16 + ranks[i]);
        }
        __syncthreads();
    }

    DEVICE int place_count() const
    {
        return min(taken, first_refused) & 0xffff;
    }

    // Calls `join(wanted, pair)` in whole warps. A lane past the end gets the last pair, unwanted.
    template <class Join>
    DEVICE void for_each_pair(Join join) const
    {
        int count = min(taken, first_refused) >> 16;
#pragma unroll 1
        for (int number = threadIdx.x; number - vendor::lane() < count; number += round_threads) {
            uint32_t pair = pairs[min(number, count - 1)];
            join(number < count, Pair{pair / 16, pair / 16 + pair % 16});
        }
    }

private:
    // A key has two records on average. More than 12 are so rare that leaving them out costs nothing.
    static constexpr uint32_t group_max = 12;
    static_assert(round_threads == key_count);

    // One thread for each key takes room for its group and lists the pairs. Returns the entry for `groups`.
    DEVICE uint32_t lay_out_group(uint32_t size)
    {
        uint32_t pair_count = size * (size - 1) / 2;
        uint32_t start = reserve(taken, size > 1 ? pair_count << 16 | size : 0);
        uint32_t first_pair = start >> 16, first_place = start & 0xffff;
        if (size < 2)
            return 0;
        if (first_pair + pair_count > bucket_pairs || first_place + size > bucket_slots) {
            atomicMin(&first_refused, start);
            return 0;
        }
#pragma unroll
        for (uint32_t later = 1; later < group_max; later++) {
            if (later == size)
                break;
#pragma unroll
            for (uint32_t earlier = 0; earlier < later; earlier++)
                pairs[first_pair + later * (later - 1) / 2 + earlier] =
                    16 * (first_place + earlier) + later - earlier;
        }
        return 16 * first_place + size;
    }

    uint32_t groups[key_count]; // at first each key's count; then 16 * its first place + its size, or 0
    // In both, the high half counts pairs and the low half places. Once a group has found no room, all later
    // ones find none, so the lists end where the first of them would have begun.
    uint32_t taken, first_refused;
    uint16_t pairs[bucket_pairs]; // 16 * the first place + the distance to the second
};

// Records that share their banks keep their parts in different orders, so that reading the same part of many
// records uses all the banks.
template <class Stored>
class SharedRecords
{
public:
    static constexpr int parts = sizeof(Stored) / sizeof(uint4);

    DEVICE uint4 &part(uint32_t slot, uint32_t number)
    {
        return stored[slot * parts + (number ^ (slot * parts / 8 % parts))];
    }

    DEVICE Stored get(uint32_t slot)
    {
        return gather<Stored>([&](int number) { return part(slot, number); });
    }

    DEVICE void put(uint32_t slot, const Stored &record)
    {
#pragma unroll
        for (int number = 0; number < parts; number++)
            part(slot, number) = part_of(record, number);
    }

private:
    uint4 stored[bucket_slots * parts];
};

// A bucket of a layer that stores its records as the round needs them.
template <class Stored>
class LoadedBucket
{
public:
    SharedRecords<Stored> records; // in the slots that they have in the layer

    // Returns the number of records, and leaves the layer's bucket empty for the next search. What
    // `meanwhile` does hides the time that the records take to come.
    template <class Shape, class Meanwhile>
    DEVICE int load(const Layer<Shape> &layer, uint32_t bucket, Meanwhile meanwhile)
    {
        int count = layer.size(bucket);
        finder.clear();
        copy_records(layer, bucket, count, meanwhile);
        __syncthreads();
        layer.empty(bucket);

        uint32_t keys[blocks_for(bucket_slots, round_threads)];
#pragma unroll
        for (uint32_t i = 0; i < COUNT_OF(keys); i++) {
            int slot = i * round_threads + threadIdx.x;
            keys[i] = slot < count ? records.part(slot, 0).x % PairFinder::key_count : PairFinder::no_key;
        }
        finder.find(keys, [&](int i, uint32_t place) { slots[place] = i * round_threads + threadIdx.x; });
        return count;
    }

    // Calls `join(wanted, two slots)` in whole warps.
    template <class Join>
    DEVICE void for_each_pair(Join join) const
    {
        finder.for_each_pair([&](bool wanted, Pair places) {
            join(wanted, Pair{slots[places.first], slots[places.second]});
        });
    }

private:
    // Neighbouring threads copy the parts of one record. Where the card cannot copy in the background, the
    // parts wait in registers, so that `meanwhile` still runs beside the loads.
    template <class Shape, class Meanwhile>
    DEVICE void copy_records(const Layer<Shape> &layer, uint32_t bucket, int count, Meanwhile meanwhile)
    {
        constexpr int parts = Shape::parts, slots_a_turn = round_threads / parts;
        constexpr int turns = blocks_for(bucket_slots, slots_a_turn);
        constexpr int nearly_always_filled = 224; // these loads need not wait for the count
        uint32_t part = threadIdx.x % parts;
        uint4 waiting[turns];
#pragma unroll
        for (int turn = 0, slot = threadIdx.x / parts; turn < turns; turn++, slot += slots_a_turn) {
            const uint4 *source = layer.table + Shape::address(bucket, slot) * parts + part;
            bool wanted = (turn + 1) * slots_a_turn <= nearly_always_filled || slot < count;
            if (wanted && vendor::copies_in_background)
                vendor::start_copy(&records.part(slot, part), source);
            else if (wanted)
                waiting[turn] = *source;
        }
        meanwhile();
        vendor::finish_copies();
#pragma unroll
        for (int turn = 0, slot = threadIdx.x / parts; turn < turns; turn++, slot += slots_a_turn)
            if (slot < count && !vendor::copies_in_background)
                records.part(slot, part) = waiting[turn];
    }

    PairFinder finder;
    uint16_t slots[bucket_slots]; // of the record at each of the finder's places
};

// A bucket of a layer that stores only a seed of each record, from which hashing makes the record again. That
// is dear, so it is done only for the records that have a partner, and in full warps.
class RehashedBucket
{
public:
    SharedRecords<Record> records;

    // Each thread brings `Seeds` seeds of at most 16 bytes, and their keys. `rehash(seed)` gives a record.
    template <class Seed, int Seeds, class Rehash>
    DEVICE void fill(const Seed (&seeds)[Seeds], const uint32_t (&keys)[Seeds], Rehash rehash)
    {
        auto seed_at = [&](uint32_t place) -> Seed & {
            return reinterpret_cast<Seed &>(records.part(place, 0));
        };
        finder.find(keys, [&](int i, uint32_t place) { seed_at(place) = seeds[i]; });
        int count = finder.place_count();
#pragma unroll 1
        for (int place = threadIdx.x; place < count; place += round_threads)
            records.put(place, rehash(seed_at(place)));
        __syncthreads();
    }

    // This comes before `fill`, and after the loads of the seeds have begun.
    DEVICE void clear()
    {
        finder.clear();
        __syncthreads();
    }

    // Calls `join(wanted, two slots)` in whole warps.
    template <class Join>
    DEVICE void for_each_pair(Join join) const
    {
        finder.for_each_pair(join);
    }

private:
    PairFinder finder;
};

} // namespace beamhash3
