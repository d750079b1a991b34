// Wagner's algorithm for every Equihash variant. wagner_plan.cuh explains the records.
#pragma once

#include "gpu/cuda/blake2b.cuh"
#include "gpu/cuda/pipeline.cuh"
#include "gpu/cuda/wagner_plan.cuh"

#ifndef X_EB
#define X_EB 6
#endif
template <class V>
struct Leaves {
    using Plan = LayerPlan<V, 0>;
    using Prefix = blake2b::Prefix<V::header_bytes + V::nonce_bytes>;
    static constexpr int leaf_bytes = (V::n + 7) / 8, per_digest = 512 / V::n;
    static constexpr int digests_per_task = V::summed ? 16 : 1, threads = 128;
    static constexpr uint32_t count = 1U << V::leaf_bits,
                              tasks = blocks_for(count, digests_per_task *per_digest);

    static Prefix prefix_of(const puzzle &puzzle)
    {
        uint8_t message[V::header_bytes + V::nonce_bytes], personal[16] = {};
        memcpy(message, puzzle.header, V::header_bytes);
        memcpy(message + V::header_bytes, puzzle.nonce, V::nonce_bytes);
        memcpy(personal, puzzle.personal, PERSONAL_SIZE);
        personal[8] = V::n;
        personal[12] = V::k;
        return {message, personal, per_digest * leaf_bytes};
    }

    // The whole warp calls this.
    static DEVICE void hash(const Prefix &prefix, uint32_t task, const Layer<typename Plan::Shape> &out)
    {
        Bits<16> sum = {};
#pragma unroll 1
        for (int i = 0; i < digests_per_task; i++) {
            uint32_t counter = task * digests_per_task + i;
            Bits<16> digest = prefix.digest(counter);
#pragma unroll
            for (int word = 0; word < 16; word++)
                sum.words[word] += digest.words[word];
            scatter(sum, counter, out);
        }
    }

    static DEVICE void scatter(Bits<16> digest, uint32_t counter, const Layer<typename Plan::Shape> &out)
    {
        // Equihash counts bits from the top of each byte, and records count from the bottom. That only
        // matters where a digit ends inside a byte.
        if (Plan::digit_bits % 8) {
#pragma unroll
            for (uint32_t &word : digest.words)
                word = __brev(swap_bytes(word));
        }
#pragma unroll
        for (int i = 0; i < per_digest; i++) {
            int at = 8 * leaf_bytes * i + V::blank_bits;
            uint32_t index = counter * per_digest + i;
            typename Plan::Shape::Record leaf = {};
            leaf.copy(0, Plan::trail_at, digest, at + V::bucket_bits);
            leaf.put(Plan::trail_at, V::leaf_bits, index);
            out.scatter(index < count, digest.get(at, V::bucket_bits), leaf);
        }
    }
};

template <class V>
__global__ void __launch_bounds__(Leaves<V>::threads)
    hash_leaves(typename Leaves<V>::Prefix prefix, Layer<typename Leaves<V>::Plan::Shape> out)
{
    Leaves<V>::hash(prefix, blockIdx.x * blockDim.x + threadIdx.x, out);
}

// The hashing of the next nonce, if there is one, inside the kernels of this search. Each block of the last round
// scatters the leaves of a row of digests. To compute them all would make it wait for the integer pipe, so the
// blocks of the first rounds, which wait for memory, compute the start of each row and store it.
template <class V>
struct NextLeaves {
    static constexpr uint32_t blocks = 1 << V::bucket_bits, warp = vendor::warp_size;

    bool wanted;
    typename Leaves<V>::Prefix prefix;
    uint4 *early_digests;
    Layer<typename Leaves<V>::Plan::Shape> out;

    template <int Round>
    DEVICE void store_early_digests() const
    {
        constexpr uint32_t count = V::early_warps / V::early_rounds * warp;
        uint32_t turn = vendor::turn<V::threads>(), place = Round * count + turn;
        if (!wanted || turn >= count)
            return;
        Bits<16> digest = prefix.digest(row_start(blockIdx.x) + place);
#pragma unroll
        for (int part = 0; part < WagnerMemory<V>::digest_parts; part++)
            *early_part(place, part) = part_of(digest, part);
    }

    DEVICE void scatter() const
    {
        uint32_t first = row_start(blockIdx.x), count = wanted ? row_start(blockIdx.x + 1) - first : 0;
#pragma unroll 1
        for (uint32_t place = vendor::turn<V::threads>(); place < count; place += V::threads) {
            auto stored = [&](int part) { return part < WagnerMemory<V>::digest_parts ? *early_part(place, part) : uint4{}; };
            bool is_early = int(place) < V::early_warps * int(warp);
            Leaves<V>::scatter(is_early ? gather<Bits<16>>(stored) : prefix.digest(first + place), first + place, out);
        }
    }

private:
    // Rows are whole warps.
    static DEVICE uint32_t row_start(uint32_t block)
    {
        constexpr uint64_t warps = (Leaves<V>::tasks + warp - 1) / warp;
        static_assert(V::early_warps <= warps / blocks && V::early_warps % V::early_rounds == 0 && !V::summed);
        return uint32_t(block * warps / blocks) * warp;
    }

    DEVICE uint4 *early_part(uint32_t place, int part) const
    {
        return early_digests + (blockIdx.x * WagnerMemory<V>::digest_parts + part) * (V::early_warps * warp) + place;
    }
};

// A pair that is equal in its later digits too is made of the same leaves twice, and such pairs multiply.
template <class Plan, class Record>
DEVICE uint64_t later_digits(const Record &difference)
{
    Bits<2> first = {};
    first.copy(0, min(Plan::later_bits, 64), difference, Plan::key_bits);
    return first.get64(0);
}

template <class V, int Number>
__global__ void __launch_bounds__(V::threads, vendor::blocks_at_once(V::early_warps && Number < V::early_rounds ? X_EB : 0, V::threads)) collide(WagnerMemory<V> memory, NextLeaves<V> next)
{
    using Child = LayerPlan<V, Number>;
    using Parent = LayerPlan<V, Number + 1>;
    __shared__ Bucket<typename Child::Shape, V::threads> bucket;
    int pairs = bucket.load(memory.template layer<Number>(), blockIdx.x, [&] {
        if constexpr (V::early_warps && Number < V::early_rounds)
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
__global__ void __launch_bounds__(V::threads, vendor::blocks_at_once(V::hashes_ahead ? 5 : 0, V::threads))
    collide_last(WagnerMemory<V> memory, NextLeaves<V> next)
{
    using Last = LayerPlan<V, WagnerMemory<V>::last>;
    __shared__ Bucket<typename Last::Shape, V::threads> bucket;
    int pairs = bucket.load(memory.template layer<WagnerMemory<V>::last>(), blockIdx.x, [&] {
        if constexpr (V::hashes_ahead)
            next.scatter();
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
            uint32_t place = __umulhi(list[i] * 0x9e3779b1, size), found;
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
    static constexpr bool hashes_ahead = V::hashes_ahead;
    static constexpr uint32_t candidates_max = 24;

    WagnerMemory<V> memory;

    void lay_out(Arena &arena) { memory.lay_out(arena); }

    auto next_leaves() const { return memory.next().template layer<0>(); }

    void hash(Card &card, const puzzle &puzzle)
    {
        card.launch(hash_leaves<V>, blocks_for(Leaves<V>::tasks, Leaves<V>::threads), Leaves<V>::threads, 0,
                    Leaves<V>::prefix_of(puzzle), next_leaves());
    }

    void search(Card &card, const puzzle *next)
    {
        memory = memory.next();
        NextLeaves<V> leaves = {next != nullptr, next ? Leaves<V>::prefix_of(*next) : typename Leaves<V>::Prefix(),
                                memory.early_digests, next_leaves()};
        scatter_rounds<0>(card, leaves);
        card.launch(collide_last<V>, 1 << V::bucket_bits, V::threads, 0, memory, leaves);
        memory.last_pairs.launch_match(card);
        card.launch(recover<V>, 2048, Recovery<V>::threads, 0, memory, card.begin_results());
        card.end_results();
    }

    template <int Number>
    void scatter_rounds(Card &card, const NextLeaves<V> &leaves)
    {
        if constexpr (Number < WagnerMemory<V>::last) {
            card.launch(collide<V, Number>, 1 << V::bucket_bits, V::threads, 0, memory, leaves);
            scatter_rounds<Number + 1>(card, leaves);
        }
    }
};

template <class V>
using Wagner = Pipeline<WagnerStages<V>>;
