// BeamHash III in two layouts, which docs/kernels.md explains.
#include "gpu/cuda/beamhash3_nodes.cuh"
#include "gpu/cuda/key_cells.cuh"
#include "gpu/cuda/pair_list.cuh"
#include "gpu/cuda/pipeline.cuh"

#ifndef X_B
#define X_B 4
#endif
#ifndef X_RB
#define X_RB 5
#endif

namespace
{

using namespace beamhash3;

constexpr int threads = 256, blocks_per_sm = X_B, slots = 592, paired_slots = 544, leaves_in_solution = 32;
constexpr uint32_t leaf_count = 1 << index_bits;

template <int Bytes, int Slots = slots, int Planes = 1>
using ShapeOf = LayerShape<Bytes, bucket_bits, key_bits, Slots, 768, Planes>;
using Whole = ShapeOf<sizeof(Record)>;
using Abridged = ShapeOf<16>;
constexpr uint32_t buckets = Whole::buckets;

template <class Shape>
using LastPairs = PairList<Shape, leaf_count / buckets, 10>;

// A kernel's part in finding which leaves of a nonce collide. Each of its threads takes `per_thread` leaves.
struct KeyShare {
    SipKey key;
    KeyCells cells;
    uint32_t first, per_thread;

    DEVICE void hash() const
    {
#pragma unroll 1
        for (uint32_t i = 0; i < per_thread; i++) {
            uint32_t index = first + (blockIdx.x * per_thread + i) * threads + threadIdx.x;
            Record leaf = make_leaf(key, index);
            cells.put(index, leaf.get(0, key_bits) << bucket_bits | bucket_of(leaf));
        }
    }
};

__global__ void __launch_bounds__(threads, blocks_per_sm) hash_keys(KeyShare share)
{
    share.hash();
}

template <int Child, class Bucket, class Out>
DEVICE void scatter_parents(const Bucket &bucket, int pairs, const Layer<Out> &out)
{
    bucket.for_each_pair(pairs, [&](bool wanted, int, Pair pair) {
        Record parent = make_parent<Child>(bucket[pair.first], bucket[pair.second]);
        out.scatter(wanted, bucket_of(parent), abridge<typename Out::Record>(parent));
    });
}

template <class Out>
__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide_leaves(SipKey key, KeyCells in, Layer<Out> out)
{
    __shared__ PairedIndices<paired_slots, threads> paired;
    __shared__ Bucket<ShapeOf<sizeof(Record), paired_slots>, threads> bucket;
    int pairs = bucket.fill(paired.load(in, blockIdx.x),
                            [&](int slot) { return make_leaf(key, paired.indices[slot]); });
    scatter_parents<0>(bucket, pairs, out);
}

__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide_abridged(SipKey key, Layer<Abridged> in, Layer<Whole> out)
{
    __shared__ Bucket<Whole, threads> bucket;
    scatter_parents<1>(
        bucket, bucket.load_rebuilt(in, blockIdx.x, [&](auto node) { return rebuild(key, node); }), out);
}

template <int Child, class Out>
__global__ void __launch_bounds__(threads, X_RB)
    collide(Layer<Whole> in, uint32_t first_bucket, Layer<Out> out, KeyShare next)
{
    __shared__ Bucket<Whole, threads> bucket;
    scatter_parents<Child>(bucket, bucket.load(in, first_bucket + blockIdx.x, [&] { next.hash(); }), out);
}

template <class In>
__global__ void __launch_bounds__(threads, X_RB) collide_last(Layer<In> in, LastPairs<In> out, KeyShare next)
{
    __shared__ Bucket<Whole, threads> bucket;
    out.write(bucket, bucket.load(in, blockIdx.x, [&] { next.hash(); }), [&](Pair pair, uint64_t &key) {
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
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < matches.size(); i += gridDim.x * blockDim.x)
        report(last, pairs.parents(matches.positions[i].x), pairs.parents(matches.positions[i].y), results);
}

// Forgets the records that found their buckets full, so that more can follow without a gap.
template <class Shape>
__global__ void trim_counts(Layer<Shape> layer)
{
    uint32_t bucket = blockIdx.x * blockDim.x + threadIdx.x;
    layer.count(bucket) = layer.size(bucket);
}

template <bool Lean>
struct Stages {
    static constexpr bool hashes_ahead = true;
    static constexpr uint32_t leaves_per_thread = leaf_count / buckets / threads;

    using Second = std::conditional_t<Lean, Abridged, Whole>;
    using Last = ShapeOf<sizeof(Record), slots, Lean ? 2 : 1>;
    KeyCells cells;
    Layer<Second> layer1;
    Layer<Whole> layer2;
    Layer<Last> layer3;
    LastPairs<Last> last_pairs;
    SipKey key; // of the nonce whose keys are in `cells`

    bool create(Card &card, const solver_setup &setup, error *error)
    {
        return card.open(setup, 32, error) && card.allocate([&](Arena &arena) { lay_out(arena); }, error);
    }

    // From top to bottom in time:
    //
    // Wide  | keys | layer 1     | cells |             Lean  | layer 1 | cells |
    //       |      |             | layer 2     |             |         | layer 2           |
    //       |      | layer 3     | pairs  |                  | layer 3           | pairs, keys |
    void lay_out(Arena &arena)
    {
        for (uint32_t **counts : {&layer1.counts, &layer2.counts, &layer3.counts})
            *counts = layer2.take_counts(arena);
        last_pairs.lay_out_counts(arena);
        if (!Lean)
            cells.lay_out_keys(arena);

        Arena late = arena;
        layer1.table = arena.take<uint4>(Whole::total_parts / (Lean ? 2 : 1));
        Arena early = arena;
        cells.lay_out_scratch(early);
        layer2.table = arena.take<uint4>(Whole::total_parts);
        layer3.table = late.take<uint4>(Whole::total_parts);
        last_pairs.lay_out_scratch(late);
        if (Lean)
            cells.lay_out_keys(late);
    }

    void hash(Card &card, const puzzle &puzzle)
    {
        key = key_of(puzzle);
        card.launch(hash_keys, buckets, threads, 0, KeyShare{key, cells, 0, leaves_per_thread});
    }

    void search(Card &card, const puzzle *next)
    {
        KeyShare none = {next ? key_of(*next) : key, cells, 0, 0}, all = none;
        all.per_thread = next ? leaves_per_thread : 0;

        cells.launch_sort(card);
        card.launch(collide_leaves<Second>, buckets, threads, 0, key, cells, layer1);
        if constexpr (Lean)
            launch_lean_rounds(card, none);
        else
            launch_wide_rounds(card, all);
        card.launch(collide_last<Last>, buckets, threads, 0, layer3, last_pairs, Lean ? all : none);
        last_pairs.launch_match(card);
        card.launch(recover<Last>, 16, vendor::warp_size, 0, layer3, last_pairs, card.begin_results());
        card.end_results();
        key = all.key;
    }

    // These two wait for memory so long that half of the next nonce's hashing in each costs no time.
    void launch_wide_rounds(Card &card, KeyShare share)
    {
        share.per_thread /= 2;
        card.launch(collide<1, Whole>, buckets, threads, 0, layer1, 0U, layer2, share);
        share.first = leaf_count / 2;
        card.launch(collide<2, Last>, buckets, threads, 0, layer2, 0U, layer3, share);
    }

    // Half of the buckets of layer 2 fill at most the first plane of layer 3. The second lies where they
    // were.
    void launch_lean_rounds(Card &card, KeyShare none)
    {
        using FirstPlane = ShapeOf<sizeof(Record), slots / 2>;
        Layer<FirstPlane> first_plane = {layer3.table, layer3.counts};
        card.launch(collide_abridged, buckets, threads, 0, key, layer1, layer2);
        card.launch(collide<2, FirstPlane>, buckets / 2, threads, 0, layer2, 0U, first_plane, none);
        card.launch(trim_counts<FirstPlane>, buckets / threads, threads, 0, first_plane);
        card.launch(collide<2, Last>, buckets / 2, threads, 0, layer2, buckets / 2, layer3, none);
    }
};

} // namespace

const solver_ops cuda_beamhash3 = solver_ops_of<Pipeline<Stages<false>>>;
const solver_ops cuda_lean_beamhash3 = solver_ops_of<Pipeline<Stages<true>>>;
