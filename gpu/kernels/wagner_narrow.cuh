// The rounds of a search with narrow records. They move about half the bytes of wide ones, and bytes set the
// speed of every card that is sold for games.
#pragma once

#include "gpu/kernels/wagner_narrow_recovery.cuh"

// Makes the block's digests in parts `first_part` to `end_part`, and scatters their leaves.
template <class V>
DEVICE void scatter_narrow_leaves(const NarrowMemory<V> &memory, const Leaves<V> &next, uint32_t first_part,
                                  uint32_t end_part, uint32_t *staging)
{
    auto out = memory.template layer<0>();
    uint32_t end = next.wanted ? min(end_part * next.per_part, uint32_t(next.digests)) : 0;
#pragma unroll 1
    for (uint32_t counter = next.own_counter(first_part); counter - vendor::lane() < end;
         counter += blockDim.x / vendor::warp_size * next.per_part) {
        auto digest = next.digest_for(counter);
#pragma unroll
        for (int leaf = 0; leaf < next.per_digest; leaf++) {
            uint32_t index = counter * next.per_digest + leaf, bucket = next.bucket_of(digest, leaf);
            bool exists = counter < blocks_for(next.count - leaf, next.per_digest);
            memory.next_leaf_buckets[leaf * memory.row + counter] = bucket;
            out.scatter(exists ? bucket : out.nowhere, next.record_of(digest, leaf, index), staging);
        }
    }
}

constexpr int hashing_threads = 128;

template <class V>
__global__ void __launch_bounds__(hashing_threads)
    hash_narrow(NarrowMemory<V> memory, Leaves<V> next, uint32_t first_part)
{
    using Shape = typename LayerPlan<V, 0>::Shape;
    __shared__ uint4 staging[1 + Shape::staging_words / 4 * hashing_threads / vendor::warp_size];
    scatter_narrow_leaves(memory, next, first_part, next.warps, reinterpret_cast<uint32_t *>(staging));
}

// What round `Number` has in shared memory, and its share of the next nonce's hashing.
template <class V, int Number>
struct NarrowRound {
    using Child = LayerPlan<V, Number>;
    using Parent = LayerPlan<V, std::min(Number + 1, V::k - 1)>;
    static constexpr uint32_t first_part = parts_hashed_before<V>(Number);
    static constexpr uint32_t end_part = parts_hashed_before<V>(Number + 1);
    static constexpr bool hashes = first_part < end_part;
    static constexpr int leaf_staging = hashes ? LayerPlan<V, 0>::Shape::staging_words : 0;

    using Bucket =
        SortedBucket<typename Child::Shape, V::threads, std::max(Parent::Shape::staging_words, leaf_staging)>;
    // Two blocks fit Turing's 64 KiB, and one works while the other waits at a barrier.
    static constexpr int blocks = vendor::blocks_at_once(2, V::threads, sizeof(Bucket));
};

template <class V, int Number>
__global__ void __launch_bounds__(V::threads, NarrowRound<V, Number>::blocks)
    collide_narrow(NarrowMemory<V> memory, Leaves<V> next)
{
    using Round = NarrowRound<V, Number>;
    using Child = typename Round::Child;
    using Parent = typename Round::Parent;
    constexpr int turns = Round::Bucket::pair_turns;
    __shared__ typename Round::Bucket bucket;

    // Only the bits that the parent keeps are joined. Where its trail is its children's, they go as tags.
    constexpr bool tagged = !Parent::anchors_child;
    constexpr int width = V::bucket_bits + Parent::trail_at, words = blocks_for(width, 32) + tagged;
    auto value_of = [](const auto &record, uint32_t) {
        Bits<words> value = {};
        value.copy(0, width, record, Child::key_bits);
        if constexpr (tagged)
            value.words[words - 1] = record.get(Child::trail_at, V::bucket_bits);
        return value;
    };
    Bits<words> joined[turns];
    auto in = memory.template layer<Number>();
    // The bucket comes into the cache during the hashing. The registers would not hold both.
    if constexpr (Round::hashes) {
        in.prefetch(blockIdx.x);
        scatter_narrow_leaves(memory, next, Round::first_part, Round::end_part, bucket.staging());
    }
    bucket.template join<tagged, true>(in, blockIdx.x, value_of, joined);
    if (Number == 0 && threadIdx.x == 0)
        in.counts[blockIdx.x] = 0;

    auto out = memory.template layer<Number + 1>();
    if constexpr (Parent::Shape::staging_words > 0)
        __syncthreads();
#pragma unroll
    for (int turn = 0; turn < turns; turn++) {
        const Bits<words> &pair = joined[turn];
        typename Parent::Shape::Record parent = {};
        parent.copy(0, Parent::trail_at, pair, V::bucket_bits);
        if constexpr (tagged) {
            parent.put(Parent::trail_at, V::bucket_bits, pair.words[words - 1] & 0xffff);
            parent.put(Parent::trail_at + V::bucket_bits, V::bucket_bits, pair.words[words - 1] >> 16);
        } else {
            parent.put(Parent::trail_at, V::bucket_bits, blockIdx.x);
        }
        // Two records that are equal throughout are made of the same leaves, and such nodes multiply.
        out.scatter(pair.get64(0) ? pair.get(0, V::bucket_bits) : out.nowhere, parent, bucket.staging());
    }
}

// Starts a tree from two records of the last layer, if they are equal in all their hash bits. Equal nodes
// that also come from the same bucket are nearly always made of the same leaves.
template <class V>
DEVICE void consider_candidate(const NarrowMemory<V> &memory, uint2 addresses)
{
    constexpr int last = V::k - 1;
    using Last = LayerPlan<V, last>;
    auto in = memory.template layer<last>();
    auto difference = in.read(addresses.x) ^ in.read(addresses.y);
    if (later_digits<Last>(difference) || !difference.get(Last::trail_at, V::bucket_bits))
        return;
    if (uint32_t place = atomicAdd(&memory.counters->trees[last], 1); place < memory.nodes_max / 2)
        reinterpret_cast<uint2 *>(memory.trees)[place] = addresses;
}

// The last round only has to find the few records that are equal in all their bits. It chains those that
// share their first bits, and an entry has the next bits of a record above its slot.
template <class V>
struct LastBucket {
    using Last = LayerPlan<V, V::k - 1>;
    static constexpr int chain_bits = 12, slot_bits = bits_for(Last::slots + 1);
    static constexpr uint32_t chain_end = ~0U;

    uint4 newest[(1 << chain_bits) / 4];
    union {
        uint32_t older[Last::slots];
        uint4 staging[1 + LayerPlan<V, 0>::Shape::staging_words / 4 * V::threads / vendor::warp_size];
    };
};

// Lists the equal pairs as trees of two nodes.
template <class V>
__global__ void __launch_bounds__(V::threads, vendor::blocks_at_once(2, V::threads, sizeof(LastBucket<V>)))
    collide_last_narrow(NarrowMemory<V> memory, Leaves<V> next)
{
    constexpr int last = V::k - 1;
    using Bucket = LastBucket<V>;
    using Last = typename Bucket::Last;
    using Round = NarrowRound<V, last>;
    constexpr int turns = blocks_for(Last::slots, V::threads);
    constexpr int entry_bits = LESSER(Last::trail_at - Bucket::chain_bits, 32 - Bucket::slot_bits);
    constexpr uint32_t chain_end = Bucket::chain_end, slot_mask = low_bits(Bucket::slot_bits);
    __shared__ Bucket bucket;

    auto in = memory.template layer<last>();
    uint32_t count = in.size(blockIdx.x), first_address = blockIdx.x * Last::slots;
    typename Last::Shape::Record records[turns];
#pragma unroll
    for (int turn = 0; turn < turns; turn++)
        if (uint32_t slot = turn * V::threads + threadIdx.x; turn + 2 < turns || slot < count)
            records[turn] = in.read(first_address + slot);
    for (uint32_t i = threadIdx.x; i < COUNT_OF(bucket.newest); i += V::threads)
        bucket.newest[i] = {chain_end, chain_end, chain_end, chain_end};
    if constexpr (Round::hashes)
        scatter_narrow_leaves(memory, next, Round::first_part, Round::end_part,
                              reinterpret_cast<uint32_t *>(bucket.staging));
    count = in.size(blockIdx.x); // read again, because the hashing has no register to spare
    __syncthreads();

    uint32_t entries[turns], others[turns];
#pragma unroll
    for (int turn = 0; turn < turns; turn++) {
        uint32_t slot = turn * V::threads + threadIdx.x, chain = records[turn].get(0, Bucket::chain_bits);
        entries[turn] = records[turn].get(Bucket::chain_bits, entry_bits) << Bucket::slot_bits | slot;
        others[turn] = chain_end;
        if (slot < count)
            bucket.older[slot] = others[turn] =
                atomicExch(reinterpret_cast<uint32_t *>(bucket.newest) + chain, entries[turn]);
    }
    __syncthreads();

#pragma unroll
    for (int turn = 0; turn < turns; turn++)
        for (uint32_t other = others[turn]; other != chain_end; other = bucket.older[other & slot_mask])
            if ((other ^ entries[turn]) <= slot_mask)
                consider_candidate(memory, {first_address + (other & slot_mask),
                                            first_address + (entries[turn] & slot_mask)});
}

static __global__ void clear_words(uint32_t *words, uint32_t count)
{
    if (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count)
        words[i] = 0;
}

template <class V>
struct NarrowRounds {
    static constexpr int last_layer = V::k - 1;
    static constexpr unsigned buckets = 1 << V::bucket_bits;

    NarrowMemory<V> memory;

    void launch_all_leaves(Card &card, const Leaves<V> &leaves) { launch_leaves(card, leaves, 0); }

    template <int Number>
    void launch_round(Card &card, const Leaves<V> &next)
    {
        if constexpr (Number == 0) {
            constexpr uint32_t words = sizeof *memory.counters / sizeof(uint32_t);
            card.launch(clear_words, blocks_for(words, 256), 256, 0,
                        reinterpret_cast<uint32_t *>(memory.counters), words);
        }
        if constexpr (Number < last_layer)
            card.launch(collide_narrow<V, Number>, buckets, V::threads, 0, memory, next);
        else
            card.launch(collide_last_narrow<V>, buckets, V::threads, 0, memory, next);
    }

    void launch_recovery(Card &card, const Leaves<V> &searched)
    {
        launch_narrow_recovery(card, memory, searched);
    }

    void launch_remaining_leaves(Card &card, const Leaves<V> &next)
    {
        constexpr uint32_t hashed = parts_hashed_before<V>(V::k);
        if (hashed < next.warps)
            launch_leaves(card, next, hashed);
    }

private:
    void launch_leaves(Card &card, const Leaves<V> &leaves, uint32_t first_part)
    {
        card.launch(hash_narrow<V>, buckets, hashing_threads, 0, memory, leaves, first_part);
    }
};
