// The rounds of a search with wide records. Each record is one whole sector of the cache, which is the
// quickest to scatter on a card with bandwidth to spare.
#pragma once

#include "gpu/kernels/wagner_wide_recovery.cuh"

// To compute all of the next nonce's digests in the kernel that scatters them would make it wait for the
// integer pipe. So the first rounds, which wait for memory, compute some and store them in order.
template <class V, int Round>
DEVICE void store_early_digests(const WideMemory<V> &memory, const Leaves<V> &next)
{
    constexpr uint32_t warps = V::early_warps / V::early_rounds;
    if (!next.wanted || threadIdx.x >= warps * vendor::warp_size)
        return;
    uint32_t counter = next.own_counter(Round * warps);
    auto digest = next.digest_for(counter);
#pragma unroll
    for (int part = 0; part < memory.digest_parts; part++)
        memory.early_part(counter, part) = part_of(digest, part);
}

// The digests of the block's first `early_warps` have been stored.
template <class V>
DEVICE void scatter_wide_leaves(const WideMemory<V> &memory, const Leaves<V> &next, uint32_t early_warps)
{
#pragma unroll 1
    for (uint32_t counter = next.own_counter(0); next.wanted && counter - vendor::lane() < next.digests;
         counter += blockDim.x / vendor::warp_size * next.per_part) {
        auto stored = [&](int part) {
            return part < memory.digest_parts ? memory.early_part(counter, part) : uint4{};
        };
        auto digest = counter < early_warps * next.per_part ? gather<typename Leaves<V>::Digest>(stored)
                                                            : next.digest_for(counter);
#pragma unroll
        for (int leaf = 0; leaf < next.per_digest; leaf++) {
            uint32_t index = counter * next.per_digest + leaf;
            memory.next_leaves().scatter(index < next.count, next.bucket_of(digest, leaf),
                                         next.record_of(digest, leaf, index));
        }
    }
}

template <class V>
__global__ void __launch_bounds__(Leaves<V>::warps *vendor::warp_size)
    hash_wide(WideMemory<V> memory, Leaves<V> next, uint32_t early_warps)
{
    scatter_wide_leaves(memory, next, early_warps);
}

template <class V, int Number>
using WideBucket = Bucket<typename LayerPlan<V, Number>::Shape, V::threads>;

template <class V, int Number>
constexpr bool digests_early = V::early_warps > 0 && Number < V::early_rounds;

// Unbounded, BLAKE2b would take so many registers that too few blocks ran to keep memory busy.
template <class V, int Number>
__global__ void __launch_bounds__(V::threads,
                                  vendor::blocks_at_once(digests_early<V, Number> ? 6 : 0, V::threads,
                                                         sizeof(WideBucket<V, Number>)))
    collide_wide(WideMemory<V> memory, Leaves<V> next)
{
    using Child = LayerPlan<V, Number>;
    using Parent = LayerPlan<V, Number + 1>;
    __shared__ WideBucket<V, Number> bucket;
    int pairs = bucket.load(memory.template layer<Number>(), blockIdx.x, [&] {
        if constexpr (digests_early<V, Number>)
            store_early_digests<V, Number>(memory, next);
    });

    bucket.for_each_pair(pairs, [&](bool wanted, int, Pair pair) {
        auto a = bucket[pair.first], b = bucket[pair.second], difference = a ^ b;
        typename Parent::Shape::Record parent = {};
        parent.copy(0, Parent::trail_at, difference, Child::key_bits + V::bucket_bits);
        if constexpr (Parent::anchors_child) {
            constexpr int slot_bits = Child::Shape::slot_bits;
            parent.put(Parent::trail_at, 2 * slot_bits, pair.second << slot_bits | pair.first);
            parent.put(Parent::trail_at + 2 * slot_bits, V::bucket_bits, blockIdx.x);
        } else {
            constexpr int half = Parent::joined_trail_bits / 2;
            parent.copy(Parent::trail_at, half, a, Child::trail_at);
            parent.copy(Parent::trail_at + half, half, b, Child::trail_at);
        }
        memory.template layer<Number + 1>().scatter(wanted && later_digits<Child>(difference),
                                                    difference.get(Child::key_bits, V::bucket_bits), parent);
    });
}

template <class V>
__global__ void __launch_bounds__(V::threads, vendor::blocks_at_once(V::fuses_leaves ? 5 : 0, V::threads,
                                                                     sizeof(WideBucket<V, V::k - 2>)))
    collide_last_wide(WideMemory<V> memory, Leaves<V> next)
{
    constexpr int last = WideMemory<V>::last;
    __shared__ WideBucket<V, last> bucket;
    int pairs = bucket.load(memory.template layer<last>(), blockIdx.x, [&] {
        if constexpr (V::fuses_leaves)
            scatter_wide_leaves(memory, next, V::early_warps);
    });
    memory.last_pairs.write(bucket, pairs, [&](Pair pair, uint64_t &key) {
        key = later_digits<LayerPlan<V, last>>(bucket[pair.first] ^ bucket[pair.second]);
        return key != 0;
    });
}

template <class V>
struct WideRounds {
    static constexpr int last_layer = V::k - 2;
    static constexpr unsigned buckets = 1 << V::bucket_bits;

    WideMemory<V> memory;

    void launch_all_leaves(Card &card, const Leaves<V> &leaves) { launch_leaves(card, leaves, 0); }

    template <int Number>
    void launch_round(Card &card, const Leaves<V> &next)
    {
        if constexpr (Number < last_layer) {
            card.launch(collide_wide<V, Number>, buckets, V::threads, 0, memory, next);
        } else {
            card.launch(collide_last_wide<V>, buckets, V::threads, 0, memory, next);
            memory.last_pairs.launch_match(card);
        }
    }

    void launch_recovery(Card &card, const Leaves<V> &)
    {
        card.launch(follow_trails<V>, 2048, TrailFollower<V>::threads, 0, memory, card.result_buffer());
    }

    void launch_remaining_leaves(Card &card, const Leaves<V> &next)
    {
        if (!V::fuses_leaves)
            launch_leaves(card, next, V::early_warps);
    }

private:
    void launch_leaves(Card &card, const Leaves<V> &leaves, uint32_t early_warps)
    {
        card.launch(hash_wide<V>, buckets, leaves.warps * vendor::warp_size, 0, memory, leaves, early_warps);
    }
};
