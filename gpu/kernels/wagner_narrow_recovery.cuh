// From the candidates of a search with narrow records to their leaves' indices.
//
// A record names only the bucket of its children. So a block repeats that bucket's matching, and picks the
// pair whose XOR gives the record. Each candidate is a tree that grows downwards in this way, a layer at a
// time, and is dropped as soon as a layer shows it to be false. Layer 0 is gone by then: the few buckets that
// are needed of it are hashed again, this time with their indices.
#pragma once

#include "gpu/kernels/sorted_bucket.cuh"
#include "gpu/kernels/wagner_narrow_memory.cuh"

template <class V>
struct NarrowRecovery {
    using Memory = NarrowMemory<V>;
    static constexpr uint32_t missing = ~0U; // in place of an address

    template <int Number>
    using PlanOf = typename Memory::template PlanOf<Number>;

    // The layer that recovery visits after layer `number`.
    static __host__ __device__ constexpr int below(int number)
    {
        return number == V::lowest_kept ? Memory::rebuilt : number - 1;
    }

    // A tree's nodes in one layer.
    static __host__ __device__ constexpr uint32_t nodes_in(int number)
    {
        return 1U << (V::k - number % Memory::rebuilt);
    }

    // The trees that have reached layer `number`, less those for whose nodes in the next there is no room.
    static DEVICE uint32_t trees_in(const Memory &memory, int number)
    {
        return min(memory.counters->trees[number], Memory::nodes_max / nodes_in(below(number)));
    }

    // The calling thread's pairs in a bucket of layer `Number`: the first `Width` bits of their XOR past the
    // key, and in the last word their two slots.
    template <int Number, int Width, class Bucket>
    static DEVICE void match(const Memory &memory, Bucket &space, uint32_t bucket,
                             Bits<3> (&pairs)[Bucket::pair_turns])
    {
        auto value_of = [](const auto &record, uint32_t slot) {
            Bits<3> value = {{0, 0, slot}};
            value.copy(0, Width, record, PlanOf<Number>::key_bits);
            return value;
        };
        __syncthreads();
        space.template join<true, false>(memory.template layer<Number>(), bucket, value_of, pairs);
    }

    template <int Number>
    static DEVICE uint2 addresses_of(uint32_t bucket, uint32_t two_slots)
    {
        uint32_t first = bucket * PlanOf<Number>::Shape::slots;
        return {first + (two_slots >> 16), first + (two_slots & 0xffff)};
    }
};

// The two halves of a node of layer 2, among the pairs of two leaf buckets. The pairs of the first bucket
// set bits in a filter, and only the few of the second that pass it are compared with them all.
struct HalvesSpace {
    static constexpr uint32_t filter_words = 1024, survivors_max = 512;

    uint32_t filter[filter_words];
    Bits<3> survivors[survivors_max];
    uint32_t survivor_count;

    // Calls `found(first's slots, second's slots)` for two pairs whose values differ by `wanted`.
    template <int Turns, class Found>
    DEVICE void find(const Bits<3> (&first)[Turns], const Bits<3> (&second)[Turns], uint64_t wanted,
                     Found found)
    {
        for (uint32_t i = threadIdx.x; i < filter_words; i += blockDim.x)
            filter[i] = 0;
        if (threadIdx.x == 0)
            survivor_count = 0;
        __syncthreads();
        // The filter looks past the first digit. `wanted` is zero in that, so where both buckets are the same
        // one, every pair would pass as its own partner.
#pragma unroll
        for (const Bits<3> &pair : first)
            atomicOr(&filter[pair.words[1] / 32 % filter_words], 1U << pair.words[1] % 32);
        __syncthreads();
#pragma unroll
        for (const Bits<3> &pair : second)
            if (uint32_t bit = pair.words[1] ^ uint32_t(wanted >> 32);
                pair.words[2] && filter[bit / 32 % filter_words] >> bit % 32 & 1)
                if (uint32_t place = atomicAdd(&survivor_count, 1); place < survivors_max)
                    survivors[place] = pair;
        __syncthreads();
        for (uint32_t i = 0; i < min(survivor_count, survivors_max); i++) {
#pragma unroll
            for (const Bits<3> &pair : first)
                if (pair.words[2] && (pair.get64(0) ^ survivors[i].get64(0)) == wanted)
                    found(pair.words[2], survivors[i].words[2]);
        }
    }
};

constexpr int expanding_threads = 512;

// For each node of layer `Number` in `trees`, writes its descendants in the layer below to `expanded_trees`.
template <class V, int Number>
__global__ void __launch_bounds__(expanding_threads) expand_trees(NarrowMemory<V> memory)
{
    using Recovery = NarrowRecovery<V>;
    using Parent = LayerPlan<V, Number>;
    constexpr int below = Recovery::below(Number), halves = Parent::trail_items;
    using Child = typename Recovery::template PlanOf<below>;
    using Bucket = SortedBucket<typename Child::Shape, expanding_threads>;

    // A node is known by its first bits, from its bucket's on. The XOR of four leaves has a digit of zeros
    // before those.
    constexpr int zeros = halves == 2 ? Parent::digit_bits : 0;
    constexpr int width = LESSER(zeros + V::bucket_bits + Parent::trail_at, 64 - Child::key_bits);
    __shared__ Bucket space;

    uint32_t nodes = Recovery::trees_in(memory, Number) * Recovery::nodes_in(Number);
    for (uint32_t node = blockIdx.x; node < nodes; node += gridDim.x) {
        uint32_t address = memory.trees[node];
        auto record = memory.template layer<Number>().read(address);
        uint64_t wanted = (record.get64(0) << V::bucket_bits | address / Parent::slots) << zeros;
        wanted &= ~uint64_t(0) >> (64 - width);

        auto *children = reinterpret_cast<uint2 *>(memory.expanded_trees) + node * halves;
        if (threadIdx.x < halves)
            children[threadIdx.x] = {Recovery::missing, Recovery::missing};

        uint32_t buckets[halves];
        Bits<3> pairs[halves][Bucket::pair_turns];
#pragma unroll
        for (int half = 0; half < halves; half++) {
            buckets[half] = record.get(Parent::trail_at + half * V::bucket_bits, V::bucket_bits);
            Recovery::template match<below, width>(memory, space, buckets[half], pairs[half]);
        }
        // Where several pairs give the same node, any will do. Each store names a whole choice.
        if constexpr (halves == 2) {
            __shared__ HalvesSpace halves_space;
            halves_space.find(pairs[0], pairs[1], wanted, [&](uint32_t first, uint32_t second) {
                uint2 a = Recovery::template addresses_of<below>(buckets[0], first);
                uint2 b = Recovery::template addresses_of<below>(buckets[1], second);
                *reinterpret_cast<uint4 *>(children) = {a.x, a.y, b.x, b.y};
            });
        } else {
#pragma unroll
            for (const Bits<3> &pair : pairs[0])
                if (pair.get64(0) == wanted)
                    *children = Recovery::template addresses_of<below>(buckets[0], pair.words[2]);
        }
    }
}

// Whether a tree's nodes in layer `Number` are all there, all different, and cancel in the last bits that
// this layer has, which those above may have cut off. The whole warp calls this.
template <class V, int Number>
DEVICE bool may_be_solution(const NarrowMemory<V> &memory, const uint32_t *addresses)
{
    using Recovery = NarrowRecovery<V>;
    using Plan = typename Recovery::template PlanOf<Number>;
    constexpr int checked = LESSER(Plan::later_bits, 32);
    uint32_t sum = 0;
    bool flawed = false;
    for (uint32_t i = vendor::lane(); i < Recovery::nodes_in(Number); i += vendor::warp_size) {
        if (addresses[i] == Recovery::missing)
            flawed = true;
        else
            sum ^= memory.template layer<Number>().read(addresses[i]).get(Plan::trail_at - checked, checked);
        for (uint32_t earlier = 0; earlier < i; earlier++)
            flawed |= addresses[earlier] == addresses[i];
    }
#pragma unroll
    for (int distance = 1; distance < vendor::warp_size; distance *= 2)
        sum ^= vendor::from_lane_xor(sum, distance);
    return !vendor::ballot(flawed) && sum == 0;
}

// Keeps those of `expanded_trees` that may still be solutions, a warp for each. `Number` is their parents'
// layer. In the lowest kept layer it asks for their leaves' buckets, and at the leaves it reports them.
template <class V, int Number>
__global__ void keep_trees(NarrowMemory<V> memory, Results results)
{
    using Recovery = NarrowRecovery<V>;
    constexpr int below = Recovery::below(Number);
    using Plan = typename Recovery::template PlanOf<below>;
    constexpr uint32_t nodes = Recovery::nodes_in(below), warp = vendor::warp_size;
    auto layer = memory.template layer<below>();

    for (uint32_t tree = (blockIdx.x * blockDim.x + threadIdx.x) / warp;
         tree < Recovery::trees_in(memory, Number); tree += gridDim.x * blockDim.x / warp) {
        const uint32_t *addresses = memory.expanded_trees + tree * nodes;
        if (!may_be_solution<V, below>(memory, addresses))
            continue;
        if constexpr (below == memory.rebuilt) {
            uint32_t *candidate = vendor::lane() == 0 ? results.claim() : nullptr;
            for (uint32_t i = 0; candidate && i < nodes; i++)
                candidate[i] = layer.read(addresses[i]).get(Plan::trail_at, 32);
        } else {
            uint32_t place = vendor::lane() == 0 ? atomicAdd(&memory.counters->trees[below], 1) : 0;
            place = vendor::from_lane(place, 0);
            for (uint32_t i = vendor::lane(); i < nodes; i += warp) {
                memory.trees[place * nodes + i] = addresses[i];
                if constexpr (below == V::lowest_kept) {
                    auto record = layer.read(addresses[i]);
#pragma unroll
                    for (int item = 0; item < Plan::trail_items; item++) {
                        uint32_t bucket = record.get(Plan::trail_at + item * V::bucket_bits, V::bucket_bits);
                        atomicOr(&memory.counters->wanted_buckets[bucket / 32], 1U << bucket % 32);
                    }
                }
            }
        }
    }
}

// A block reads one chunk of the leaves' noted buckets, and hashes the leaves of the wanted buckets again.
constexpr int rebuilding_threads = 128;

template <class V>
__global__ void __launch_bounds__(rebuilding_threads) rebuild_leaves(NarrowMemory<V> memory, Leaves<V> leaves)
{
    using Memory = NarrowMemory<V>;
    constexpr uint32_t per_load = sizeof(uint4) / sizeof(uint16_t), chunk = Memory::chunk;
    __shared__ uint32_t wanted[Memory::buckets / 32], found_count;
    __shared__ uint16_t found[chunk];
    if (memory.counters->trees[V::lowest_kept] == 0)
        return;

    uint4 loaded[chunk / per_load / rebuilding_threads];
#pragma unroll
    for (uint32_t i = 0; i < COUNT_OF(loaded); i++)
        loaded[i] =
            vendor::read_once(reinterpret_cast<const uint4 *>(memory.leaf_buckets + blockIdx.x * chunk) +
                              i * rebuilding_threads + threadIdx.x);
    for (uint32_t i = threadIdx.x; i < COUNT_OF(wanted); i += rebuilding_threads)
        wanted[i] = memory.counters->wanted_buckets[i];
    if (threadIdx.x == 0)
        found_count = 0;
    __syncthreads();

    // About one leaf in a hundred is wanted, so a thread first gathers a bit for each of its 64.
    uint32_t hits[2] = {};
    static_assert(COUNT_OF(loaded) * per_load == 64);
#pragma unroll
    for (uint32_t i = 0; i < 64; i++) {
        uint32_t bucket = word_of(loaded[i / per_load], i % per_load / 2) >> i % 2 * 16 & 0xffff;
        hits[i / 32] = vendor::funnel_right(hits[i / 32], wanted[bucket / 32] >> bucket % 32, 1);
    }
#pragma unroll
    for (uint32_t word = 0; word < 2; word++)
        for (uint32_t rest = hits[word]; rest; rest &= rest - 1) {
            uint32_t i = 32 * word + vendor::popcount(~rest & (rest - 1));
            found[atomicAdd(&found_count, 1)] =
                (i / per_load * rebuilding_threads + threadIdx.x) * per_load + i % per_load;
        }
    __syncthreads();

    uint32_t leaf = blockIdx.x / (Memory::row / chunk), first = blockIdx.x % (Memory::row / chunk) * chunk;
    constexpr uint32_t group = Leaves<V>::sum_group;
    for (uint32_t task = threadIdx.x; task - vendor::lane() < found_count * group;
         task += rebuilding_threads) {
        uint32_t counter = first + found[min(task / group, found_count - 1)];
        uint32_t index = counter * leaves.per_digest + leaf;
        auto digest = leaves.digest_for(counter - counter % group + task % group);
        auto out = memory.template layer<Memory::rebuilt>();
        uint32_t bucket = out.nowhere;
        Bits<4> record = {};
#pragma unroll
        for (uint32_t each = 0; each < leaves.per_digest; each++)
            if (each == leaf && task < found_count * group && task % group == counter % group &&
                index < leaves.count) {
                int at = leaves.start_of(each) + V::bucket_bits;
                bucket = leaves.bucket_of(digest, each);
                record = {{digest.get(at, 32), digest.get(at + 32, 32),
                           digest.get(leaves.end_of(each) - 32, 32), index}};
            }
        out.scatter(bucket, record, nullptr);
    }
}

template <class V, int Number = V::k - 1>
void launch_narrow_recovery(Card &card, const NarrowMemory<V> &memory, const Leaves<V> &leaves)
{
    using Memory = NarrowMemory<V>;
    if constexpr (Number == V::lowest_kept)
        card.launch(rebuild_leaves<V>, leaves.per_digest * Memory::row / Memory::chunk, rebuilding_threads, 0,
                    memory, leaves);
    card.launch(expand_trees<V, Number>, 2 * card.multiprocessors(), expanding_threads, 0, memory);
    card.launch(keep_trees<V, Number>, 2 * card.multiprocessors(), 256, 0, memory, card.result_buffer());
    if constexpr (Number > V::lowest_kept)
        launch_narrow_recovery<V, Number - 1>(card, memory, leaves);
}
