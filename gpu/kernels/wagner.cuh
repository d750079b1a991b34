// Wagner's algorithm for every Equihash variant. wagner_plan.cuh explains the records.
#pragma once

#include "gpu/kernels/pipeline.cuh"
#include "gpu/kernels/wagner_leaves.cuh"

// A pair that is equal in its later digits too is made of the same leaves twice, and such pairs multiply.
template <class Plan, class Record>
DEVICE uint64_t later_digits(const Record &difference)
{
    Bits<2> first = {};
    first.copy(0, min(Plan::later_bits, 64), difference, Plan::key_bits);
    return first.get64(0);
}

template <class V, int Number>
constexpr bool digests_early = V::early_warps > 0 && Number < V::early_rounds;

// Unbounded, BLAKE2b would take so many registers that too few blocks ran to keep memory busy.
template <class V, int Number>
__global__ void __launch_bounds__(V::threads,
                                  vendor::blocks_at_once(digests_early<V, Number> ? 6 : 0, V::threads))
    collide(WagnerMemory<V> memory, Leaves<V> next)
{
    using Child = LayerPlan<V, Number>;
    using Parent = LayerPlan<V, Number + 1>;
    __shared__ Bucket<typename Child::Shape, V::threads> bucket;
    int pairs = bucket.load(memory.template layer<Number>(), blockIdx.x, [&] {
        if constexpr (digests_early<V, Number>)
            next.template store_early_digests<Number>();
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
__global__ void __launch_bounds__(V::threads, vendor::blocks_at_once(V::fuses_leaves ? 5 : 0, V::threads))
    collide_last(WagnerMemory<V> memory, Leaves<V> next)
{
    using Last = LayerPlan<V, WagnerMemory<V>::last>;
    __shared__ Bucket<typename Last::Shape, V::threads> bucket;
    int pairs = bucket.load(memory.template layer<WagnerMemory<V>::last>(), blockIdx.x, [&] {
        if constexpr (V::fuses_leaves)
            next.scatter(V::early_warps);
    });
    memory.last_pairs.write(bucket, pairs, [&](Pair pair, uint64_t &key) {
        key = later_digits<Last>(bucket[pair.first] ^ bucket[pair.second]);
        return key != 0;
    });
}

// One block's work on one match: from four addresses in the last layer down to the leaves' indices.
template <class V>
class Recovery
{
public:
    static constexpr int threads = 64;

    DEVICE void report(const WagnerMemory<V> &memory, uint2 match, const Results &results)
    {
        constexpr int last = WagnerMemory<V>::last;
        uint2 left = memory.last_pairs.parents(match.x), right = memory.last_pairs.parents(match.y);
        auto layer = memory.template layer<last>();
        if (later_digits<LayerPlan<V, last>>(layer.read(left.x) ^ layer.read(left.y) ^ layer.read(right.x) ^
                                             layer.read(right.y)))
            return;
        __syncthreads();
        if (threadIdx.x == 0)
            lists[0][0] = left.x, lists[0][1] = left.y, lists[0][2] = right.x, lists[0][3] = right.y;
        __syncthreads();
        descend<last, 4, 0>(memory, results);
    }

private:
    static constexpr int leaves = 1 << V::k;
    static constexpr uint32_t vacant = ~0U;

    // lists[Side] holds `Count` addresses in layer `Number`, or at the end indices. Most matches use some
    // node twice, and end long before the leaves.
    template <int Number, int Count, int Side>
    DEVICE void descend(const WagnerMemory<V> &memory, const Results &results)
    {
        if (has_repeat<Count>(lists[Side]))
            return;
        if constexpr (Number == leaves_anchor) {
            if (threadIdx.x == 0)
                candidate = results.claim();
            __syncthreads();
            for (int i = threadIdx.x; candidate && i < leaves; i += threads)
                candidate[i] = lists[Side][i];
        } else {
            using Plan = LayerPlan<V, Number>;
            constexpr int below = Plan::trail_items * (Plan::anchor == leaves_anchor ? 1 : 2);
            for (int i = threadIdx.x; i < Count; i += threads) {
                auto record = memory.template layer<Number>().read(lists[Side][i]);
#pragma unroll
                for (int which = 0; which < below; which++)
                    lists[!Side][i * below + which] = follow<Plan>(record, which);
            }
            descend<Plan::anchor, Count * below, !Side>(memory, results);
        }
    }

    // One of the indices or addresses that a record's trail names.
    template <class Plan, class Record>
    static DEVICE uint32_t follow(const Record &record, int which)
    {
        if constexpr (Plan::anchor == leaves_anchor) {
            return record.get(Plan::trail_at + which * Plan::item_bits, Plan::item_bits);
        } else {
            using Shape = typename LayerPlan<V, Plan::anchor>::Shape;
            int link_at = Plan::trail_at + which / 2 * Plan::item_bits;
            return Shape::address(record.get(link_at + 2 * Shape::slot_bits, Shape::bucket_bits),
                                  record.get(link_at + which % 2 * Shape::slot_bits, Shape::slot_bits));
        }
    }

    template <int Count>
    DEVICE bool has_repeat(const uint32_t *list)
    {
        constexpr int size = 2 * Count;
        for (int i = threadIdx.x; i < size; i += threads)
            set[i] = vacant;
        __syncthreads();
        bool repeat = false;
        for (int i = threadIdx.x; i < Count; i += threads) {
            uint32_t place = vendor::multiply_high(list[i] * 0x9e3779b1, size), found;
            while ((found = atomicCAS(&set[place], vacant, list[i])) != vacant && found != list[i])
                place = (place + 1) % size;
            repeat |= found == list[i];
        }
        return __syncthreads_or(repeat);
    }

    uint32_t lists[2][leaves];
    uint32_t set[2 * leaves];
    uint32_t *candidate;
};

template <class V>
__global__ void __launch_bounds__(Recovery<V>::threads) recover(WagnerMemory<V> memory, Results results)
{
    __shared__ Recovery<V> recovery;
    const Matches &matches = *memory.last_pairs.bins.matches;
    for (uint32_t i = blockIdx.x; i < matches.size(); i += gridDim.x)
        recovery.report(memory, matches.positions[i], results);
}

template <class V>
struct WagnerStages {
    static constexpr uint32_t candidates_max = 24;

    WagnerMemory<V> memory;

    void lay_out(Arena &arena) { memory.lay_out(arena); }

    void hash(Card &card, const puzzle &puzzle) { launch_leaves(card, Leaves<V>(&puzzle, memory.next()), 0); }

    void search(Card &card, const puzzle *next)
    {
        memory = memory.next();
        Leaves<V> leaves(next, memory.next());
        scatter_rounds<0>(card, leaves);
        card.launch(collide_last<V>, 1 << V::bucket_bits, V::threads, 0, memory, leaves);
        memory.last_pairs.launch_match(card);
        card.launch(recover<V>, 2048, Recovery<V>::threads, 0, memory, card.result_buffer());
        card.end_results();
        if (next && !V::fuses_leaves)
            launch_leaves(card, leaves, V::early_warps);
    }

    void launch_leaves(Card &card, const Leaves<V> &leaves, uint32_t early_warps)
    {
        card.launch(scatter_leaves<V>, 1 << V::bucket_bits, Leaves<V>::threads, 0, leaves, early_warps);
    }

    template <int Number>
    void scatter_rounds(Card &card, const Leaves<V> &leaves)
    {
        if constexpr (Number < WagnerMemory<V>::last) {
            card.launch(collide<V, Number>, 1 << V::bucket_bits, V::threads, 0, memory, leaves);
            scatter_rounds<Number + 1>(card, leaves);
        }
    }
};

template <class V>
using Wagner = Pipeline<WagnerStages<V>>;
