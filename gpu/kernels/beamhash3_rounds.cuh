// The kernels of BeamHash III. A round has a block for each bucket of the layer that it reads.
#pragma once

#include "gpu/kernels/beamhash3_bucket.cuh"
#include "gpu/kernels/beamhash3_matcher.cuh"
#include "gpu/kernels/key_cells.cuh"

namespace beamhash3
{

using Abridged = ShapeOf<16>;
using Whole = ShapeOf<sizeof(Record)>;
using Summaries = ShapeOf<sizeof(Summary)>;
constexpr uint32_t buckets = Whole::buckets, leaf_count = 1 << index_bits;
static_assert(bucket_slots <= 1 << Origin::slot_bits);

// A layer in two planes can be begun while the memory of its second plane is still in use. The parents of the
// early buckets, 7 of every 16, then fill the first plane with over three deviations to spare.
using WholeInPlanes = ShapeOf<sizeof(Record), 2>;
using SummariesInPlanes = ShapeOf<sizeof(Summary), 2>;
template <class Stored>
using FirstPlaneOf = ShapeOf<sizeof(Stored), 1, bucket_slots / 2>;
constexpr uint32_t early_sixteenths = 7, early_buckets = buckets / 16 * early_sixteenths,
                   late_buckets = buckets - early_buckets;

using WholeBucket = LoadedBucket<Record>;
using SummaryBucket = LoadedBucket<Bits<8>>;
static_assert(sizeof(WholeBucket) <= 64 * 1024 / 3 / 256 * 256, "shared memory is granted in steps of 256");

// The second launch bound of a round. Eight blocks leave a thread 64 registers, which a whole record needs.
template <class Bucket, int Wanted = 8>
constexpr int round_blocks = vendor::blocks_at_once(Wanted, round_threads, sizeof(Bucket));

// A kernel's part in finding which leaves of a nonce collide: each block hashes `per_block` leaves from
// `first` on, and none past `end`. The default is no part at all.
struct KeyShare {
    SipKey key;
    KeyCells cells;
    uint32_t first, end, per_block;

    DEVICE void hash() const
    {
        uint32_t block_first = first + blockIdx.x * per_block, block_end = min(block_first + per_block, end);
        // The last warps take the leaves, because the first ones have more to do in the rest of a round.
#pragma unroll 1
        for (uint32_t index = block_first + blockDim.x - 1 - (threadIdx.x ^ (vendor::warp_size - 1));
             index < block_end; index += blockDim.x)
            cells.put(index, make_leaf(key, index).get(0, collision_bits));
    }
};

static __global__ void __launch_bounds__(round_threads) hash_keys(KeyShare share)
{
    share.hash();
}

template <int Child, class Bucket, class Out>
DEVICE void scatter_parents(Bucket &bucket, const Layer<Out> &out)
{
    bucket.for_each_pair([&](bool wanted, Pair pair) {
        Record parent = make_parent<Child>(bucket.records.get(pair.first), bucket.records.get(pair.second));
        out.scatter(wanted, bucket_of(parent), abridge<typename Out::Record>(parent));
    });
}

// One block's part of round 1. The sorted cells have half as many buckets as a layer. So two blocks read
// each, and one more bit of the key says which of them takes a leaf.
class FirstRound
{
public:
    // Starts to load the calling thread's entries.
    DEVICE FirstRound(const KeyCells &in, uint32_t number) : own_half(number % 2 << key_bits)
    {
#pragma unroll
        for (int turn = 0; turn < turns; turn++)
            parts[turn] = in.part_of_bucket(number / 2, turn * round_threads + threadIdx.x);
    }

    template <class Out>
    DEVICE void run(RehashedBucket &bucket, const SipKey &key, const Layer<Out> &out) const
    {
        bucket.clear();
        // The blanks and the other block's entries get numbers that are no key.
        uint32_t indices[4 * turns], keys[4 * turns];
#pragma unroll
        for (int i = 0; i < 4 * turns; i++) {
            uint32_t entry = word_of(parts[i / 4], i % 4);
            indices[i] = KeyCells::index_of(entry, i / 4 * round_threads + threadIdx.x);
            keys[i] = KeyCells::digit_of(entry) ^ own_half;
        }
        bucket.fill(indices, keys, [&](uint32_t index) { return make_leaf(key, index); });
        scatter_parents<0>(bucket, out);
    }

private:
    static_assert(2 * KeyCells::buckets == buckets && KeyCells::fan_bits == key_bits + 1);
    static constexpr int turns = blocks_for(KeyCells::bucket_parts, round_threads);

    uint4 parts[turns];
    uint32_t own_half;
};

// Round 1, for the buckets from `first_bucket` on.
template <class Out>
__global__ void __launch_bounds__(round_threads, round_blocks<RehashedBucket>)
    collide_leaves(SipKey key, KeyCells in, uint32_t first_bucket, Layer<Out> out)
{
    __shared__ RehashedBucket bucket;
    FirstRound(in, first_bucket + blockIdx.x).run(bucket, key, out);
}

// Round 2, from a layer 1 of 16 bytes a node.
static __global__ void __launch_bounds__(round_threads, round_blocks<RehashedBucket>)
    collide_abridged(SipKey key, Layer<Abridged> in, Layer<Whole> out)
{
    constexpr int turns = blocks_for(bucket_slots, round_threads);
    __shared__ RehashedBucket bucket;
    uint32_t count = in.size(blockIdx.x), keys[turns];
    uint4 nodes[turns];
#pragma unroll
    for (uint32_t turn = 0, slot = threadIdx.x; turn < turns; turn++, slot += round_threads)
        nodes[turn] = slot < count ? in.table[Abridged::address(blockIdx.x, slot)] : uint4{};
    bucket.clear();
    in.empty(blockIdx.x);
#pragma unroll
    for (uint32_t turn = 0, slot = threadIdx.x; turn < turns; turn++, slot += round_threads)
        keys[turn] = slot < count ? nodes[turn].x % PairFinder::key_count : PairFinder::no_key;
    bucket.fill(nodes, keys, [&](uint4 node) { return rebuild(key, {node.x, node.y, node.z, node.w}); });
    scatter_parents<1>(bucket, out);
}

// Round 2, from whole records.
static __global__ void __launch_bounds__(round_threads, round_blocks<WholeBucket>)
    collide_whole(Layer<WholeInPlanes> in, Layer<Whole> out, KeyShare next)
{
    __shared__ WholeBucket bucket;
    bucket.load(in, blockIdx.x, [&] { next.hash(); });
    scatter_parents<1>(bucket, out);
}

// The leaves of layer 2's nodes, which a search needs at its very end. A node's four indices lie in the last
// part of its record. For the first `saved_buckets` that part is copied, so that their memory can be reused.
struct Layer2Indices {
    static constexpr int part = Whole::parts - 1, first_bit = stored_bits(2) - 128 * part;

    const uint4 *layer;
    uint4 *saved;
    uint32_t saved_buckets;

    DEVICE uint32_t index(uint32_t bucket, uint32_t slot, int which) const
    {
        uint32_t address = Whole::address(bucket, slot), index = 0;
        auto bits = gather<Bits<4>>([&](int) {
            return bucket < saved_buckets ? saved[address] : layer[address * Whole::parts + part];
        });
#pragma unroll
        for (int each = 0; each < 4; each++)
            index = each == which ? bits.get(first_bit + each * index_bits, index_bits) : index;
        return index;
    }
};

// Round 3, for the buckets from `first_bucket` on.
template <class Out>
__global__ void __launch_bounds__(round_threads, round_blocks<WholeBucket>)
    summarize(Layer<Whole> in, uint32_t first_bucket, Layer2Indices indices, Layer<Out> out, KeyShare next)
{
    __shared__ WholeBucket bucket;
    uint32_t number = first_bucket + blockIdx.x;
    int count = bucket.load(in, number, [&] { next.hash(); });
    // An even count fills whole sectors, which the cache need not read first.
    for (int slot = threadIdx.x; number < indices.saved_buckets && slot < count + count % 2;
         slot += round_threads)
        indices.saved[Whole::address(number, slot)] =
            bucket.records.part(min(slot, count - 1), Layer2Indices::part);
    bucket.for_each_pair([&](bool wanted, Pair pair) {
        uint32_t new_bucket;
        Summary summary = Summary::of_parent(bucket.records.get(pair.first), bucket.records.get(pair.second),
                                             Origin::of(number, pair.first, pair.second), new_bucket);
        out.scatter(wanted, new_bucket, summary.bits);
    });
}

// Forgets the records that found their buckets full, so that more can follow without a gap.
template <class Shape>
__global__ void trim_counts(Layer<Shape> layer)
{
    uint32_t bucket = blockIdx.x * blockDim.x + threadIdx.x;
    layer.count(bucket) = layer.size(bucket);
}

// One block's part of round 4.
template <class In, class Meanwhile>
DEVICE void fourth_round(SummaryBucket &bucket, const Layer<In> &in, const MixBins &out, Meanwhile meanwhile)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        out.matches->count = 0;
    bucket.load(in, blockIdx.x, meanwhile);
    bucket.for_each_pair([&](bool wanted, Pair pair) {
        Summary first = {bucket.records.get(pair.first)}, second = {bucket.records.get(pair.second)};
        if (wanted)
            out.add(first.mix_with(second), Origin::of(blockIdx.x, pair.first, pair.second));
    });
}

// Round 4.
template <class In>
__global__ void __launch_bounds__(round_threads, round_blocks<SummaryBucket, 12>)
    collide_summaries(Layer<In> in, MixBins out, KeyShare next)
{
    __shared__ SummaryBucket bucket;
    fourth_round(bucket, in, out, [&] { next.hash(); });
}

// Round 4, which waits for memory, beside the early buckets of the next nonce's round 1, which hashes. The
// blocks that do both are spread evenly over the launch.
static __global__ void __launch_bounds__(round_threads, round_blocks<RehashedBucket>)
    collide_summaries_and_leaves(Layer<Summaries> in, MixBins out, SipKey next_key, KeyCells next_cells,
                                 Layer<FirstPlaneOf<Record>> next_out)
{
    __shared__ union {
        SummaryBucket fourth;
        RehashedBucket first;
    } bucket;
    if (blockIdx.x % 16 >= early_sixteenths)
        return fourth_round(bucket.fourth, in, out, [] {});
    FirstRound first(next_cells, blockIdx.x / 16 * early_sixteenths + blockIdx.x % 16);
    fourth_round(bucket.fourth, in, out, [] {});
    __syncthreads();
    first.run(bucket.first, next_key, next_out);
}

// The whole warp calls this.
DEVICE Record from_lane_xor(const Record &own, int distance)
{
    Record other;
#pragma unroll
    for (uint32_t word = 0; word < COUNT_OF(own.words); word++)
        other.words[word] = vendor::from_lane_xor(own.words[word], distance);
    return other;
}

// Whether the leaves that the warp's lanes hold, in the order of the tree, are a solution. The first four
// rounds are known to collide. The lanes under a node all compute it.
DEVICE bool is_solution(const SipKey &key, uint32_t index)
{
    Record node = make_leaf(key, index);
    node = make_parent<0>(node, from_lane_xor(node, 1));
    node = make_parent<1>(node, from_lane_xor(node, 2));
    node = make_parent<2>(node, from_lane_xor(node, 4));
    uint64_t mixed = parent_mix<3>(node, from_lane_xor(node, 8));
    uint32_t low = mixed, high = mixed >> 32 & low_bits(2 * collision_bits - 32);
    if ((vendor::from_lane_xor(low, 16) ^ low) | (vendor::from_lane_xor(high, 16) ^ high))
        return false;
    bool repeats = false;
    for (int distance = 1; distance < vendor::warp_size; distance++)
        repeats |= vendor::from_lane_xor(index, distance) == index;
    return !vendor::ballot(repeats);
}

// A warp for each rough match, and a lane for each of its 32 leaves. The host puts a solution's leaves in
// order.
template <class Shape>
__global__ void confirm(SipKey key, const RoughMatches *matches, Layer<Shape> layer3, Layer2Indices layer2,
                        Results results)
{
    uint32_t match = (blockIdx.x * blockDim.x + threadIdx.x) / vendor::warp_size, lane = vendor::lane();
    if (match >= matches->size())
        return;
    Origin in_layer3 = matches->couples[match][lane / 16].origin();
    Origin in_layer2 =
        Summary{layer3.read(Shape::address(in_layer3.bucket, in_layer3.slot(lane / 8 % 2)))}.origin();
    uint32_t index = layer2.index(in_layer2.bucket, in_layer2.slot(lane / 4 % 2), lane % 4);
    if (!is_solution(key, index))
        return;
    uint32_t *candidate = lane == 0 ? results.claim() : nullptr;
    for (int leaf = 0; leaf < vendor::warp_size; leaf++)
        if (uint32_t each = vendor::from_lane(index, leaf); candidate)
            candidate[leaf] = each;
}

} // namespace beamhash3
