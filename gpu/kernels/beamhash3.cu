// BeamHash III in two layouts, which docs/kernels.md explains.
#include "gpu/kernels/beamhash3_nodes.cuh"
#include "gpu/kernels/key_cells.cuh"
#include "gpu/kernels/pair_list.cuh"
#include "gpu/kernels/pipeline.cuh"

namespace
{

using namespace beamhash3;

constexpr int threads = 256, blocks_per_sm = 4, slots = 592, paired_slots = 540, leaves_in_solution = 32;
constexpr uint32_t leaf_count = 1 << index_bits, half = leaf_count / 2;

template <int Bytes, int Slots = slots, int Planes = 1>
using ShapeOf = LayerShape<Bytes, bucket_bits, key_bits, Slots, 720, Planes>;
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
    int pairs = bucket.fill(paired.list(in.part_of_bucket(blockIdx.x)),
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
__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide(Layer<Whole> in, uint32_t first_bucket, Layer<Out> out, KeyShare next)
{
    __shared__ Bucket<Whole, threads> bucket;
    scatter_parents<Child>(bucket, bucket.load(in, first_bucket + blockIdx.x, [&] { next.hash(); }), out);
}

template <class Bucket, class In>
DEVICE void list_last_pairs(const Bucket &bucket, int pairs, const LastPairs<In> &out)
{
    out.write(bucket, pairs, [&](Pair pair, uint64_t &key) {
        key = parent_mix<3>(bucket[pair.first], bucket[pair.second]) % (uint64_t(1) << 2 * collision_bits);
        return true;
    });
}

template <class In>
__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide_last(Layer<In> in, LastPairs<In> out, KeyShare next)
{
    __shared__ Bucket<Whole, threads> bucket;
    list_last_pairs(bucket, bucket.load(in, blockIdx.x, [&] { next.hash(); }), out);
}

// The last round of one nonce only reads, and the first round of the next mostly hashes. Each thread makes
// its first leaf while the last round's bucket loads, and keeps it in registers until that bucket is done
// with.
__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide_last_and_leaves(Layer<Whole> in, LastPairs<Whole> out, SipKey key, KeyCells cells,
                            Layer<Whole> next)
{
    __shared__ PairedIndices<paired_slots, threads> paired;
    __shared__ Bucket<Whole, threads> bucket;
    auto leaf_at = [&](int slot) { return make_leaf(key, paired.indices[slot]); };
    int leaves;
    Record first_leaf;
    uint4 entries = cells.part_of_bucket(blockIdx.x);
    int pairs = bucket.load(in, blockIdx.x, [&] {
        leaves = paired.list(entries);
        first_leaf = leaf_at(threadIdx.x);
    });
    list_last_pairs(bucket, pairs, out);
    __syncthreads();
    bucket.put(threadIdx.x, first_leaf);
    scatter_parents<0>(bucket, bucket.fill(leaves, leaf_at, threads), next);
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

// What the layouts have in common. `Second` and `Last` are the shapes of layers 1 and 3.
template <class Second, class Last>
struct Layers {
    static constexpr uint32_t candidates_max = 32;

    KeyCells cells;
    Layer<Second> layer1;
    Layer<Whole> layer2;
    Layer<Last> layer3;
    LastPairs<Last> last_pairs;
    SipKey key; // of the nonce that was hashed last

    void lay_out_counts(Arena &arena)
    {
        for (uint32_t **counts : {&layer1.counts, &layer2.counts, &layer3.counts})
            *counts = layer2.take_counts(arena);
        last_pairs.lay_out_counts(arena);
    }

    // A kernel's part in hashing the nonce of `key`, if that is `wanted`: `count` leaves from `first` on.
    KeyShare share_of(bool wanted, uint32_t first, uint32_t count, uint32_t blocks = buckets) const
    {
        return {key, cells, first, wanted ? count / blocks / threads : 0};
    }

    void launch_hash(Card &card, const puzzle &puzzle)
    {
        key = key_of(puzzle);
        card.launch(hash_keys, buckets, threads, 0, share_of(true, 0, leaf_count));
    }

    void launch_first_round(Card &card)
    {
        cells.launch_sort(card);
        card.launch(collide_leaves<Second>, buckets, threads, 0, key, cells, layer1);
    }

    void launch_report(Card &card)
    {
        last_pairs.launch_match(card);
        card.launch(recover<Last>, 16, vendor::warp_size, 0, layer3, last_pairs, card.result_buffer());
        card.end_results();
    }
};

// A search finds its layer 1 ready, and leaves the next one's. From top to bottom in time:
//
//     | layer 1 | layer 2      |         | keys |        |
//     | layer 3 |              | halfway |      | sorted |
//     |         | next layer 1 | pairs   |      |        |
//     |         |              |         | bins      |
struct Wide : Layers<Whole, Whole> {
    void lay_out(Arena &arena)
    {
        lay_out_counts(arena);
        layer1.table = arena.take<uint4>(Whole::total_parts);
        layer2.table = arena.take<uint4>(Whole::total_parts);
        Arena early = arena;
        cells.lay_out_halfway(early, 2);
        last_pairs.lay_out_entries(arena);
        Arena late = arena;
        last_pairs.bins.lay_out_scratch(late);
        cells.lay_out_keys(arena);
        cells.lay_out_sorted(arena);
        arena.cover(late);
    }

    void hash(Card &card, const puzzle &puzzle)
    {
        launch_hash(card, puzzle);
        launch_first_round(card);
    }

    // Rounds 2 and 3 wait for memory so long that half of the next nonce's hashing in each costs no time.
    void search(Card &card, const puzzle *next)
    {
        if (next)
            key = key_of(*next);
        layer3.table = layer1.table;
        card.launch(collide<1, Whole>, buckets, threads, 0, layer1, 0U, layer2, share_of(next, 0, half));
        card.launch(collide<2, Whole>, buckets, threads, 0, layer2, 0U, layer3, share_of(next, half, half));
        std::swap(layer1.table, layer2.table);
        if (next) {
            cells.launch_sort(card);
            card.launch(collide_last_and_leaves, buckets, threads, 0, layer3, last_pairs, key, cells, layer1);
        } else {
            card.launch(collide_last<Whole>, buckets, threads, 0, layer3, last_pairs, KeyShare{});
        }
        launch_report(card);
    }
};

// A search finds its keys ready, and leaves the next one's. Their first half lies on the end of layer 2, so
// only the last round may write it:
//
//     | layer 1 |        | halfway, sorted |       | keys        |
//     |         |        | layer 2                        |      |
//     | layer 3, plane 1 | plane 2 |                      | keys |
//     |                  |         | pairs, bins | | keys        |
struct Lean : Layers<Abridged, ShapeOf<sizeof(Record), slots, 2>> {
    using Last = ShapeOf<sizeof(Record), slots, 2>;
    using FirstPlane = ShapeOf<sizeof(Record), slots / 2>;

    void lay_out(Arena &arena)
    {
        lay_out_counts(arena);
        Arena late = arena;
        layer1.table = arena.take<uint4>(FirstPlane::total_parts);
        Arena early = arena;
        cells.lay_out_halfway(early, 1);
        cells.lay_out_sorted(early);
        layer2.table = arena.take<uint4>(Whole::total_parts);
        cells.keys = arena.take<uint32_t>(half) - half;
        layer3.table = late.take<uint4>(Whole::total_parts);
        last_pairs.lay_out_scratch(late);
    }

    void hash(Card &card, const puzzle &puzzle) { launch_hash(card, puzzle); }

    // Half of the buckets of layer 2 fill at most the first plane of layer 3. The second lies where they
    // were.
    void search(Card &card, const puzzle *next)
    {
        constexpr uint32_t quarter = half / 2, blocks = buckets / 2;
        Layer<FirstPlane> first_plane = {layer3.table, layer3.counts};
        launch_first_round(card);
        card.launch(collide_abridged, buckets, threads, 0, key, layer1, layer2);
        if (next)
            key = key_of(*next);
        card.launch(collide<2, FirstPlane>, blocks, threads, 0, layer2, 0U, first_plane,
                    share_of(next, half, quarter, blocks));
        card.launch(trim_counts<FirstPlane>, buckets / threads, threads, 0, first_plane);
        card.launch(collide<2, Last>, blocks, threads, 0, layer2, blocks, layer3,
                    share_of(next, half + quarter, quarter, blocks));
        card.launch(collide_last<Last>, buckets, threads, 0, layer3, last_pairs, share_of(next, 0, half));
        launch_report(card);
    }
};

} // namespace

const solver_ops cuda_beamhash3 = solver_ops_of<Pipeline<Wide>>;
const solver_ops cuda_lean_beamhash3 = solver_ops_of<Pipeline<Lean>>;
