// A layer whose records lie side by side in their buckets with no padding, whatever their size.
#pragma once

#include "gpu/kernels/bits.cuh"
#include "gpu/runtime/card.cuh"

// Of a node's colliding bits, some choose its bucket; the other `KeyBits` are the first bits of its record.
// A bucket drops records past `Slots` and pairs past `Pairs`.
template <int Bytes, int BucketBits, int KeyBits, int Slots, int Pairs>
struct PackedShape {
    using Record = Bits<blocks_for(Bytes, sizeof(uint32_t))>;
    static constexpr int buckets = 1 << BucketBits, keys = 1 << KeyBits, slots = Slots, pairs = Pairs;
    static constexpr int bucket_words = Slots * Bytes / sizeof(uint32_t);
    static constexpr size_t total_words = size_t(buckets) * bucket_words;

    // The widest load or store that is aligned in every slot, and how many of them move a record.
    template <class Wider, class Narrower>
    using Fitting = std::conditional_t<Bytes % sizeof(Wider) == 0, Wider, Narrower>;
    using Unit = Fitting<uint4, Fitting<uint2, Fitting<uint32_t, Fitting<uint16_t, uint8_t>>>>;
    static constexpr int units = Bytes / sizeof(Unit);

    // The shared memory, in words, through which one warp writes its records.
    static constexpr int staging_words = units > 1 ? vendor::warp_size *Bytes / sizeof(uint32_t) : 0;
};

// A record's address is its bucket times the slots of a bucket, plus its slot.
template <class Shape>
struct PackedLayer {
    using Record = typename Shape::Record;
    using Unit = typename Shape::Unit;
    static constexpr uint32_t nowhere = ~0U;

    uint32_t *table;
    uint32_t *counts; // one for each bucket, side by side, so that they take little of the cache

    DEVICE uint32_t size(uint32_t bucket) const { return min(counts[bucket], uint32_t(Shape::slots)); }

    DEVICE Record read(uint32_t address) const
    {
        Record record = {};
#pragma unroll
        for (int unit = 0; unit < Shape::units; unit++)
            put_unit(record, unit, units()[size_t(address) * Shape::units + unit]);
        return record;
    }

    // Puts a record into its bucket, unless that is `nowhere`. The whole warp calls this, and `staging` has
    // room for every warp of the block.
    //
    // Asking for several slots ahead would hide the wait for them, but a slot that is taken and not yet
    // written leaves its sector half full, and the cache completes such sectors by reading DRAM.
    DEVICE void scatter(uint32_t bucket, const Record &record, uint32_t *staging) const
    {
        uint32_t slot = bucket != nowhere ? atomicAdd(&counts[bucket], 1) : nowhere;
        uint32_t address = slot < Shape::slots ? bucket * Shape::slots + slot : nowhere;
        if constexpr (Shape::units > 1)
            write_together(address, record, staging);
        else if (address != nowhere)
            units()[address] = unit_of(record, 0);
    }

    // The whole block calls this, to bring a bucket into the cache ahead of its loads. It leaves out the last
    // eighth of the slots, which may be empty.
    DEVICE void prefetch(uint32_t bucket) const
    {
        constexpr uint32_t line_words = 32;
        for (uint32_t word = threadIdx.x * line_words; word < Shape::bucket_words * 7 / 8;
             word += blockDim.x * line_words)
            vendor::prefetch(table + bucket * Shape::bucket_words + word);
    }

private:
    static constexpr int unit_bits = 8 * sizeof(Unit);

    DEVICE Unit *units() const
    {
        return reinterpret_cast<Unit *>(table);
    }

    static DEVICE Unit unit_of(const Record &record, int unit)
    {
        const uint32_t *words = record.words + unit * unit_bits / 32;
        if constexpr (unit_bits == 128)
            return {words[0], words[1], words[2], words[3]};
        else if constexpr (unit_bits == 64)
            return {words[0], words[1]};
        else
            return Unit(words[0] >> unit * unit_bits % 32);
    }

    static DEVICE void put_unit(Record &record, int unit, Unit value)
    {
        uint32_t *words = record.words + unit * unit_bits / 32;
        if constexpr (unit_bits == 128)
            words[0] = value.x, words[1] = value.y, words[2] = value.z, words[3] = value.w;
        else if constexpr (unit_bits == 64)
            words[0] = value.x, words[1] = value.y;
        else
            words[0] += uint32_t(value) << unit * unit_bits % 32;
    }

    // Memory charges by the request. So the warp lays its records out in shared memory, and neighbouring
    // lanes then write the units of one record in one request.
    DEVICE void write_together(uint32_t own_address, const Record &record, uint32_t *staging) const
    {
        if (!vendor::ballot(own_address != nowhere))
            return;
        Unit *own =
            reinterpret_cast<Unit *>(staging + threadIdx.x / vendor::warp_size * Shape::staging_words);
        vendor::sync_warp();
#pragma unroll
        for (int unit = 0; unit < Shape::units; unit++)
            own[vendor::lane() * Shape::units + unit] = unit_of(record, unit);
        vendor::sync_warp();
#pragma unroll
        for (uint32_t first = 0; first < Shape::units * vendor::warp_size; first += vendor::warp_size) {
            uint32_t place = first + vendor::lane();
            uint32_t address = vendor::from_lane(own_address, place / Shape::units);
            if (address != nowhere)
                units()[address * Shape::units + place % Shape::units] = own[place];
        }
    }
};
