// Wagner's algorithm for every Equihash variant. wagner_plan.cuh explains the records.
#pragma once

#include "gpu/cuda/blake2b.cuh"
#include "gpu/cuda/wagner_plan.cuh"

template <class V>
struct Leaves {
    using Plan = LayerPlan<V, 0>;
    using Prefix = blake2b::Prefix<V::header_bytes + V::nonce_bytes>;
    static constexpr int leaf_bytes = (V::n + 7) / 8, per_digest = 512 / V::n;
    static constexpr int digests_per_thread = V::summed ? 16 : 1, threads = 128;
    static constexpr uint32_t count = 1U << V::leaf_bits,
                              per_block = threads * digests_per_thread * per_digest;
    static constexpr uint32_t blocks = blocks_for(count, per_block);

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
    hash_leaves(typename Leaves<V>::Prefix prefix, WagnerMemory<V> memory)
{
    uint32_t first = (blockIdx.x * blockDim.x + threadIdx.x) * Leaves<V>::digests_per_thread;
    Bits<16> sum = {};
#pragma unroll 1
    for (int i = 0; i < Leaves<V>::digests_per_thread; i++) {
        Bits<16> digest = prefix.digest(first + i);
#pragma unroll
        for (int word = 0; word < 16; word++)
            sum.words[word] += digest.words[word];
        Leaves<V>::scatter(sum, first + i, memory.template layer<0>());
    }
}

// A pair that is equal in its later digits too is made of the same leaves twice, and such pairs multiply.
template <class Plan, class Record>
DEVICE uint64_t later_digits(const Record &difference)
{
    Bits<2> first = {};
    first.copy(0, min(Plan::later_bits, 64), difference, Plan::key_bits);
    return first.get64(0);
}

template <class V, int Number>
__global__ void __launch_bounds__(V::threads) collide(WagnerMemory<V> memory)
{
    using Child = LayerPlan<V, Number>;
    using Parent = LayerPlan<V, Number + 1>;
    __shared__ Bucket<typename Child::Shape, V::threads> bucket;
    auto in = memory.template layer<Number>();
    int pairs = bucket.list_pairs(in, bucket.start_loading(in));

    bucket.for_each_pair(pairs, [&](bool wanted, int, Pair pair) {
        auto a = bucket[pair.first], b = bucket[pair.second], difference = a ^ b;
        typename Parent::Shape::Record parent = {};
        parent.copy(0, Parent::trail_at, difference, Child::key_bits + V::bucket_bits);
        constexpr int half = Parent::trail_items * Parent::item_bits / 2;
        if constexpr (Parent::anchors_child) {
            parent.put(Parent::trail_at, half, blockIdx.x * Child::Shape::slots + pair.first);
            parent.put(Parent::trail_at + half, half, blockIdx.x * Child::Shape::slots + pair.second);
        } else {
            parent.copy(Parent::trail_at, half, a, Child::trail_at);
            parent.copy(Parent::trail_at + half, half, b, Child::trail_at);
        }
        memory.template layer<Number + 1>().scatter(wanted && later_digits<Child>(difference),
                                                    difference.get(Child::key_bits, V::bucket_bits), parent);
    });
}

template <class V>
__global__ void __launch_bounds__(V::threads) collide_last(WagnerMemory<V> memory)
{
    using Last = LayerPlan<V, WagnerMemory<V>::last>;
    __shared__ Bucket<typename Last::Shape, V::threads> bucket;
    auto in = memory.template layer<WagnerMemory<V>::last>();
    int pairs = bucket.list_pairs(in, bucket.start_loading(in));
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
            for (int i = threadIdx.x; i < Count; i += threads) {
                auto record = memory.template layer<Number>().read(lists[Side][i]);
#pragma unroll
                for (int item = 0; item < Plan::trail_items; item++)
                    lists[!Side][i * Plan::trail_items + item] =
                        record.get(Plan::trail_at + item * Plan::item_bits, Plan::item_bits);
            }
            descend<Plan::anchor, Count * Plan::trail_items, !Side>(memory, results);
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
struct Wagner : CardSolver {
    WagnerMemory<V> memory;

    bool create(const solver_setup &setup, error *error)
    {
        return card.open(setup, 24, error) &&
               card.allocate([&](Arena &arena) { memory.lay_out(arena); }, error);
    }

    void queue(const search &search)
    {
        card.launch(hash_leaves<V>, Leaves<V>::blocks, Leaves<V>::threads, 0,
                    Leaves<V>::prefix_of(search.puzzle), memory);
        launch_rounds<0>();
        memory.last_pairs.launch_match(card);
        card.launch(recover<V>, 2048, Recovery<V>::threads, 0, memory, card.begin_results());
        card.end_results();
    }

    template <int Number>
    void launch_rounds()
    {
        if constexpr (Number == WagnerMemory<V>::last) {
            card.launch(collide_last<V>, 1 << V::bucket_bits, V::threads, 0, memory);
        } else {
            card.launch(collide<V, Number>, 1 << V::bucket_bits, V::threads, 0, memory);
            launch_rounds<Number + 1>();
        }
    }
};
