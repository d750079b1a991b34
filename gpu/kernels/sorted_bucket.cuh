// Joins the colliding records of one large bucket, in less shared memory than the bucket would fill.
//
// The records stay in their threads' registers. A counting sort by key gives each a place, so that those
// which collide are neighbours, and lists the pairs of places. The records then pass through shared memory 8
// bytes at a time, and each thread collects the XOR of its pairs.
//
// In a round, a second sort orders the pairs by the bucket that their parent goes to. A warp's 32 parents
// then ask for counters that lie close together, and its stores stay within a few pages of memory.
#pragma once

#include "gpu/kernels/buckets.cuh"
#include "gpu/kernels/packed_layer.cuh"

// It lies in shared memory, and every thread of the block makes every call.
template <class Shape, int Threads, int StagingWords = 0>
class SortedBucket
{
public:
    // A thread has one record, and one pair, in each turn.
    static constexpr int record_turns = blocks_for(Shape::slots, Threads);
    static constexpr int pair_turns = blocks_for(Shape::pairs, Threads);

    // Loads a bucket. `value_of(record, slot)` gives the words of a record that matter. `joined` gets the XOR
    // of the values of each of the thread's pairs, and zeros for the turns in which it has none. With
    // `Tagged`, the last word of a value is a tag of 16 bits, and that of a pair has both tags side by side.
    // With `Ordered`, the pairs are ordered by the parent's bucket, which is the first bits of their XOR.
    template <bool Tagged, bool Ordered, int Words, class ValueOf>
    DEVICE void join(const PackedLayer<Shape> &layer, uint32_t bucket, ValueOf value_of,
                     Bits<Words> (&joined)[pair_turns])
    {
        // The first turns hardly ever reach the end of a bucket, so their loads do not wait for its size.
        uint32_t count = layer.size(bucket);
        typename Shape::Record records[record_turns];
#pragma unroll
        for (int turn = 0; turn < record_turns; turn++)
            if (turn + 2 < record_turns || own(turn) < count)
                records[turn] = layer.read(bucket * Shape::slots + own(turn));
        clear_groups();
        __syncthreads();

        Bits<Words> values[record_turns];
        uint32_t places[record_turns]; // at first the key above the rank among those that have it
#pragma unroll
        for (int turn = 0; turn < record_turns; turn++)
            if (own(turn) < count) {
                uint32_t key = records[turn].words[0] % Shape::keys;
                places[turn] = key << 16 | atomicAdd(&groups[key], 1);
                values[turn] = value_of(records[turn], own(turn));
            }
        __syncthreads();
        place_groups();
        __syncthreads();
#pragma unroll
        for (int turn = 0; turn < record_turns; turn++)
            if (own(turn) < count)
                places[turn] = list_pairs(groups[places[turn] >> 16], places[turn] & 0xffff);

#pragma unroll
        for (int word = 0; word < Words; word += 2) {
            if (word > 0)
                __syncthreads();
#pragma unroll
            for (int turn = 0; turn < record_turns; turn++)
                if (own(turn) < count)
                    slice[places[turn]] = {values[turn].words[word], values[turn].get(32 * word + 32, 32)};
            __syncthreads();
            if (Ordered && word == 0)
                order_pairs();
            collect_slice<Tagged>(word, joined);
        }
    }

    // Shared memory for PackedLayer::scatter. It is free before `join`, and after a barrier past it.
    DEVICE uint32_t *staging()
    {
        return staging_words;
    }

private:
    static DEVICE uint32_t own(int turn)
    {
        return turn * Threads + threadIdx.x;
    }

    static DEVICE uint32_t pairs_among(uint32_t records)
    {
        return records * (records - 1) / 2;
    }

    DEVICE void clear_groups()
    {
#pragma unroll
        for (int turn = 0; turn < key_turns; turn++)
            if (Shape::keys % Threads == 0 || own(turn) < Shape::keys)
                groups[own(turn)] = 0;
        if (threadIdx.x == 0)
            totals = ordered_pairs = 0;
        if (threadIdx.x < bin_count)
            bins[threadIdx.x] = 0;
    }

    // Turns the size of each key's group into its first place, and its first pair.
    DEVICE void place_groups()
    {
        uint32_t needs[key_turns], own_needs = 0;
#pragma unroll
        for (int turn = 0; turn < key_turns; turn++) {
            uint32_t size = Shape::keys % Threads == 0 || own(turn) < Shape::keys ? groups[own(turn)] : 0;
            own_needs += needs[turn] = pairs_among(size) << 16 | size;
        }
        uint32_t next = reserve(totals, own_needs);
#pragma unroll
        for (int turn = 0; turn < key_turns; turn++) {
            if (Shape::keys % Threads == 0 || own(turn) < Shape::keys)
                groups[own(turn)] = next;
            next += needs[turn];
        }
    }

    // A record pairs with the `rank` records before it in its group. Returns its place.
    DEVICE uint32_t list_pairs(uint32_t group, uint32_t rank)
    {
        constexpr int usual_most = 4; // one record in a hundred has more partners
        uint32_t place = (group & 0xffff) + rank, with_itself = place * 0x10001;
        int first = (group >> 16) + pairs_among(rank), partners = min(int(rank), Shape::pairs - first);
#pragma unroll
        for (int i = 0; i < usual_most; i++)
            if (i < partners)
                pairs[first + i] = with_itself - 1 - i;
#pragma unroll 1
        for (int i = usual_most; i < partners; i++)
            pairs[first + i] = with_itself - 1 - i;
        return place;
    }

    // The first slice has the parent's bucket, whose upper bits choose the bin.
    DEVICE void order_pairs()
    {
        uint32_t count = min(totals >> 16, uint32_t(Shape::pairs));
        uint32_t own_pairs[pair_turns], places[pair_turns];
#pragma unroll
        for (int turn = 0; turn < pair_turns; turn++)
            if (own(turn) < count) {
                uint32_t pair = own_pairs[turn] = pairs[own(turn)];
                uint32_t bin = (slice[pair >> 16].x ^ slice[pair & 0xffff].x) / bin_buckets % bin_count;
                places[turn] = bin << 16 | atomicAdd(&bins[bin], 1);
            }
        __syncthreads();
        if (threadIdx.x < bin_count)
            bins[threadIdx.x] = reserve(ordered_pairs, bins[threadIdx.x]);
        __syncthreads();
#pragma unroll
        for (int turn = 0; turn < pair_turns; turn++)
            if (own(turn) < count)
                pairs[bins[places[turn] >> 16] + (places[turn] & 0xffff)] = own_pairs[turn];
        __syncthreads();
    }

    template <bool Tagged, int Words>
    DEVICE void collect_slice(int word, Bits<Words> (&joined)[pair_turns]) const
    {
        uint32_t count = min(totals >> 16, uint32_t(Shape::pairs));
        auto combine = [](int at, uint32_t a, uint32_t b) {
            return Tagged && at == Words - 1 ? a << 16 | b : a ^ b;
        };
#pragma unroll
        for (int turn = 0; turn < pair_turns; turn++) {
            uint2 a = {}, b = {};
            if (own(turn) < count) {
                uint32_t pair = pairs[own(turn)];
                a = slice[pair >> 16], b = slice[pair & 0xffff];
            }
            joined[turn].words[word] = combine(word, a.x, b.x);
            if (word + 1 < Words)
                joined[turn].words[word + 1] = combine(word + 1, a.y, b.y);
        }
    }

    static constexpr int key_turns = blocks_for(Shape::keys, Threads);
    static constexpr uint32_t bin_count = 256, bin_buckets = blocks_for(Shape::buckets, bin_count);
    static_assert(Threads >= bin_count);

    union {
        uint2 slice[Shape::slots]; // two words of each record, in the order of their places
        alignas(uint4) uint32_t staging_words[std::max(1, StagingWords *Threads / vendor::warp_size)];
    };
    uint32_t groups[Shape::keys]; // for each key a size; later its first pair above its first place
    uint32_t pairs[Shape::pairs]; // two places, 16 bits each
    uint32_t bins[bin_count];     // for each bin of the second sort a size; later its first place
    uint32_t totals;              // the pairs above the records
    uint32_t ordered_pairs;
};
