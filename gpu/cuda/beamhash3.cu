// BeamHash III in two layouts, which docs/kernels.md explains.
#include "gpu/cuda/beamhash3_nodes.cuh"
#include "gpu/cuda/pair_list.cuh"
#include "gpu/cuda/pipeline.cuh"
#ifndef X_THREADS
#define X_THREADS 256
#endif

namespace
{

using namespace beamhash3;

constexpr int threads = X_THREADS, blocks_per_sm = 4, slots = 592, leaves_in_solution = 32;
constexpr uint32_t leaf_count = 1 << index_bits;

template <int Bytes, int Slots = slots, int Planes = 1>
using ShapeOf = LayerShape<Bytes, bucket_bits, key_bits, Slots, 768, Planes>;
using Whole = ShapeOf<sizeof(Record)>;
constexpr uint32_t buckets = Whole::buckets;

template <class Shape>
using LastPairs = PairList<Shape, leaf_count / buckets, 10>;

template <class Shape>
DEVICE void scatter(const Layer<Shape> &out, bool wanted, const Record &record)
{
    out.scatter(wanted, bucket_of(record), abridge<typename Shape::Record>(record));
}

template <class Out>
__global__ void __launch_bounds__(hash_threads, hash_blocks_per_sm) hash_leaves(SipKey key, Layer<Out> out)
{
    share_out(leaf_count, [&](bool wanted, uint32_t index) { scatter(out, wanted, make_leaf(key, index)); });
}

template <int Child, class In, class Out>
__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide(SipKey key, Layer<In> in, uint32_t first_bucket, Layer<Out> out)
{
    __shared__ Bucket<Whole, threads> bucket;
    int pairs;
    if constexpr (In::parts == Whole::parts)
        pairs = bucket.load(in, first_bucket + blockIdx.x);
    else
        pairs = bucket.load(in, first_bucket + blockIdx.x, [&](auto stored) { return rebuild(key, stored); });
    bucket.for_each_pair(pairs, [&](bool wanted, int, Pair pair) {
        scatter(out, wanted, make_parent<Child>(bucket[pair.first], bucket[pair.second]));
    });
}

template <class In>
__global__ void __launch_bounds__(threads, blocks_per_sm) collide_last(Layer<In> in, LastPairs<In> out)
{
    __shared__ Bucket<Whole, threads> bucket;
    out.write(bucket, bucket.load(in, blockIdx.x), [&](Pair pair, uint64_t &key) {
        key = parent_mix<3>(bucket[pair.first], bucket[pair.second]) % (uint64_t(1) << 2 * collision_bits);
        return true;
    });
}

// Checks a match in all 48 bits, and reports its indices if they are distinct. The host puts them in order.
template <class Shape>
DEVICE void report(const Layer<Shape> &last, uint2 left, uint2 right, const Results &results)
{
    Record nodes[4] = {last.read(left.x), last.read(left.y), last.read(right.x), last.read(right.y)};
    if ((parent_mix<3>(nodes[0], nodes[1]) ^ parent_mix<3>(nodes[2], nodes[3])) << (64 - 2 * collision_bits))
        return;
    uint32_t indices[leaves_in_solution];
    bool distinct = true;
#pragma unroll
    for (int i = 0; i < leaves_in_solution; i++) {
        indices[i] = nodes[i / 8].get(stored_bits(3) + i % 8 * index_bits, index_bits);
#pragma unroll
        for (int earlier = 0; earlier < i; earlier++)
            distinct &= indices[earlier] != indices[i];
    }
    if (uint32_t *candidate = distinct ? results.claim() : nullptr) {
#pragma unroll
        for (int i = 0; i < leaves_in_solution; i++)
            candidate[i] = indices[i];
    }
}

template <class Shape>
__global__ void recover(Layer<Shape> last, LastPairs<Shape> pairs, Results results)
{
    const Matches &matches = *pairs.bins.matches;
    share_out(matches.size(), [&](bool wanted, uint32_t i) {
        if (wanted)
            report(last, pairs.parents(matches.positions[i].x), pairs.parents(matches.positions[i].y),
                   results);
    });
}

// Forgets the records that found their buckets full, so that more can follow without a gap.
template <class Shape>
__global__ void trim_counts(Layer<Shape> layer)
{
    uint32_t &count = layer.count(blockIdx.x * blockDim.x + threadIdx.x);
    count = min(count, uint32_t(Shape::slots));
}

template <bool Lean>
struct Stages {
    static constexpr bool hashes_ahead = true;
    static constexpr uint32_t hash_tasks = leaf_count;

    using Last = ShapeOf<sizeof(Record), slots, Lean ? 2 : 1>;
    using Leaves = ShapeOf<Lean ? 4 : sizeof(Record)>;
    Layer<Leaves> layer0;
    Layer<ShapeOf<Lean ? 16 : sizeof(Record)>> layer1;
    Layer<Whole> layer2;
    Layer<Last> layer3;
    LastPairs<Last> last_pairs;
    SipKey key; // of the leaves in layer 0

    bool create(Card &card, const solver_setup &setup, error *error)
    {
        return card.open(setup, 32, error) && card.allocate([&](Arena &arena) { lay_out(arena); }, error);
    }

    // Wide:  | layers 1 and 3          | layers 0 and 2          | last pairs |
    // Lean:  | layer 1    | layer 2                 |
    //        | layer 3                 | 0, pairs   |
    void lay_out(Arena &arena)
    {
        for (uint32_t **counts : {&layer0.counts, &layer1.counts, &layer2.counts, &layer3.counts})
            *counts = layer2.take_counts(arena);
        last_pairs.lay_out_counts(arena);

        Arena late = arena;
        layer1.table = arena.take<uint4>(Whole::total_parts / (Lean ? 2 : 1));
        layer2.table = arena.take<uint4>(Whole::total_parts);
        layer3.table = late.take<uint4>(Whole::total_parts);
        layer0.table = late.take<uint4>(Leaves::total_parts);
        last_pairs.lay_out_scratch(late);
        arena.cover(late);
    }

    void hash(Card &card, const puzzle &puzzle, uint32_t blocks, uint32_t hashing_threads)
    {
        key = key_of(puzzle);
        card.launch(hash_leaves<Leaves>, blocks, hashing_threads, 0, key, layer0);
    }

    template <int Child, class In, class Out>
    void round(Card &card, Layer<In> in, Layer<Out> out, uint32_t first_bucket = 0, uint32_t count = buckets)
    {
        card.launch(collide<Child, In, Out>, count, threads, 0, key, in, first_bucket, out);
    }

    void scatter_rounds(Card &card)
    {
        round<0>(card, layer0, layer1);
        round<1>(card, layer1, layer2);
        if constexpr (Lean) {
            // Half of the buckets fill at most the first plane. The second lies where they were.
            using FirstPlane = ShapeOf<sizeof(Record), slots / 2>;
            Layer<FirstPlane> first_plane = {layer3.table, layer3.counts};
            round<2>(card, layer2, first_plane, 0, buckets / 2);
            card.launch(trim_counts<FirstPlane>, buckets / 256, 256, 0, first_plane);
            round<2>(card, layer2, layer3, buckets / 2, buckets / 2);
        } else {
            round<2>(card, layer2, layer3);
        }
    }

    void finish(Card &card, bool overlapped)
    {
        card.launch(collide_last<Last>, buckets, threads, 0, layer3, last_pairs);
        last_pairs.launch_match(card, overlapped);
        card.launch(recover<Last>, 16, vendor::warp_size, 0, layer3, last_pairs, card.begin_results());
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_beamhash3 = solver_ops_of<Pipeline<Stages<false>>>;
const solver_ops cuda_lean_beamhash3 = solver_ops_of<Pipeline<Stages<true>>>;
