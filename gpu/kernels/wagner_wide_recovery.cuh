// From the matches of a search with wide records to their leaves' indices, along the records' trails.
#pragma once

#include "gpu/kernels/wagner_wide_memory.cuh"

// One block's work on one match: from four addresses in the last layer down to the leaves' indices.
template <class V>
class TrailFollower
{
public:
    static constexpr int threads = 64;

    DEVICE void report(const WideMemory<V> &memory, uint2 match, const Results &results)
    {
        constexpr int last = WideMemory<V>::last;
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
    DEVICE void descend(const WideMemory<V> &memory, const Results &results)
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
__global__ void __launch_bounds__(TrailFollower<V>::threads)
    follow_trails(WideMemory<V> memory, Results results)
{
    __shared__ TrailFollower<V> follower;
    const Matches &matches = *memory.last_pairs.bins.matches;
    for (uint32_t i = blockIdx.x; i < matches.size(); i += gridDim.x)
        follower.report(memory, matches.positions[i], results);
}
