// BeamHash III. docs/architecture.md explains the layout.
//
// A record is 64 bytes, laid out as the mix reads it: the node's work bits, then its leaf indices in tree
// order. It is mixed before it is written, since the mix decides its bucket. Its low 8 bits are the key and
// the next 16 the bucket.
#include <sodium.h>

#include "gpu/cuda/pair_list.cuh"

namespace
{

constexpr int threads = 256, blocks_per_sm = 4;
constexpr int index_bits = 25, collision_bits = 24, leaves_in_solution = 32;

using Shape = LayerShape<64, 16, 8, 592, 768>;
using Record = Shape::Record;
using Nodes = Layer<Shape>;
constexpr int leaves_per_bucket = (1 << index_bits) / Shape::buckets;
using LastPairs = PairList<Shape, leaves_per_bucket, 10>;

// The work bits that the mix reads in a layer; the leaves are layer 0.
__host__ __device__ constexpr int mixed_bits(int layer)
{
    return layer == 4 ? 288 : 448 - collision_bits * layer;
}

// Those that a record keeps. Layer 3 drops the bits that round 4 would cut off, so its 8 indices fit.
__host__ __device__ constexpr int stored_bits(int layer)
{
    return layer == 3 ? mixed_bits(4) + collision_bits : mixed_bits(layer);
}

struct SipKey {
    uint64_t state[4];
};

DEVICE void sip_round(uint64_t &a, uint64_t &b, uint64_t &c, uint64_t &d)
{
    a += b;
    c += d;
    b = rotate_left(b, 13) ^ a;
    d = rotate_left(d, 16) ^ c;
    a = rotate_left(a, 32) + d;
    c += b;
    b = rotate_left(b, 17) ^ c;
    d = rotate_left(d, 21) ^ a;
    c = rotate_left(c, 32);
}

DEVICE uint64_t sip(const SipKey &key, uint32_t message)
{
    uint64_t a = key.state[0], b = key.state[1], c = key.state[2], d = key.state[3] ^ message;
#pragma unroll
    for (int round = 0; round < 6; round++) {
        if (round == 2) {
            a ^= message;
            c ^= 0xff;
        }
        sip_round(a, b, c, d);
    }
    return a ^ b ^ c ^ d;
}

// The new first word of a node.
DEVICE uint64_t mix(const Record &line)
{
    uint64_t sum = 0;
#pragma unroll
    for (int word = 0; word < 8; word++)
        sum += rotate_left(line.get64(64 * word), 29 * (word + 1) % 64);
    return rotate_left(sum, 24);
}

DEVICE uint32_t bucket_of(const Record &record)
{
    return record.get(Shape::key_bits, Shape::bucket_bits);
}

// The parent of two records of layer `Child`, with `work_bits` of work and as many indices as fit after.
template <int Child>
DEVICE Record parent_line(const Record &a, const Record &b, int work_bits)
{
    constexpr int indices_at = stored_bits(Child), indices_width = index_bits << Child;
    bool a_first = a.get(indices_at, index_bits) < b.get(indices_at, index_bits);
    Record line = {};
    line.copy(0, work_bits, a ^ b, collision_bits);
    line.copy(work_bits, indices_width, choose(a_first, a, b), indices_at);
    line.copy(work_bits + indices_width, indices_width, choose(a_first, b, a), indices_at);
    return line;
}

template <int Child>
DEVICE uint64_t parent_mix(const Record &a, const Record &b)
{
    return mix(parent_line<Child>(a, b, mixed_bits(Child + 1)));
}

// Each block makes its share of layer 0.
DEVICE void scatter_leaves(const SipKey &key, const Nodes &out)
{
#pragma unroll 1
    for (uint32_t i = threadIdx.x; i < leaves_per_bucket; i += threads) {
        uint32_t index = blockIdx.x * leaves_per_bucket + i;
        Record leaf;
#pragma unroll
        for (int word = 0; word < 7; word++)
            leaf.set64(word, sip(key, 8 * index + word));
        leaf.set64(7, index);
        leaf.set64(0, mix(leaf));
        out.scatter(true, bucket_of(leaf), leaf);
    }
}

__global__ void __launch_bounds__(threads, blocks_per_sm) hash_leaves(SipKey key, Nodes out)
{
    scatter_leaves(key, out);
}

template <int Child>
__global__ void __launch_bounds__(threads, blocks_per_sm) collide(Nodes in, Nodes out)
{
    __shared__ Bucket<Shape, threads> bucket;
    int pairs = bucket.list_pairs(in, bucket.start_loading(in));
    bucket.for_each_pair(pairs, [&](bool wanted, int, Pair pair) {
        Record a = bucket[pair.first], b = bucket[pair.second];
        Record parent = parent_line<Child>(a, b, stored_bits(Child + 1));
        parent.set64(0, parent_mix<Child>(a, b));
        out.scatter(wanted, bucket_of(parent), parent);
    });
}

// Round 4 mostly waits for memory and hashing never does, so a block hashes leaves of the next nonce while
// its bucket loads. They go into the table that round 3 has emptied.
__global__ void __launch_bounds__(threads, blocks_per_sm)
    collide_last(Nodes in, LastPairs out, bool has_next, SipKey next_key, Nodes next_leaves)
{
    __shared__ Bucket<Shape, threads> bucket;
    int records = bucket.start_loading(in);
    if (has_next)
        scatter_leaves(next_key, next_leaves);
    out.write(bucket, bucket.list_pairs(in, records), [&](Pair pair, uint64_t &key) {
        key = parent_mix<3>(bucket[pair.first], bucket[pair.second]) % (uint64_t(1) << 2 * collision_bits);
        return true;
    });
}

// Checks a match in all 48 bits, and reports its indices if they are distinct. The host puts them in order.
DEVICE void report(const Nodes &last, uint2 left, uint2 right, const Results &results)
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

__global__ void recover(Nodes last, LastPairs pairs, Results results)
{
    const Matches &matches = *pairs.bins.matches;
    for (uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < matches.size(); i += gridDim.x * blockDim.x)
        report(last, pairs.parents(matches.positions[i].x), pairs.parents(matches.positions[i].y), results);
}

SipKey key_of(const puzzle &puzzle)
{
    uint8_t message[44] = {}, personal[16] = "Beam-PoW", digest[32];
    memcpy(message, puzzle.header, 32);
    memcpy(message + 32, puzzle.nonce, 8);
    store_le32(personal + 8, mixed_bits(0));
    store_le32(personal + 12, 5);
    crypto_generichash_blake2b_salt_personal(digest, sizeof digest, message, sizeof message, nullptr, 0,
                                             nullptr, personal);
    return {{load_le64(digest), load_le64(digest + 8), load_le64(digest + 16), load_le64(digest + 24)}};
}

// A search's rounds are launched only when the next search is queued, or when its results are asked for.
struct BeamHash3 : CardSolver {
    Nodes even, odd; // layers 0 and 2; layers 1 and 3
    LastPairs last_pairs;
    bool holds_leaves = false;

    bool create(const solver_setup &setup, error *error)
    {
        depth = 3;
        auto lay_out = [&](Arena &arena) {
            for (Nodes *nodes : {&even, &odd})
                *nodes = {arena.take<uint4>(Shape::total_parts), Nodes::take_counts(arena)};
            last_pairs.lay_out(arena);
        };
        return card.open(setup, 32, error) && card.allocate(lay_out, error);
    }

    void queue(const search &search)
    {
        SipKey key = key_of(search.puzzle);
        if (holds_leaves)
            launch_rounds(&key);
        else
            card.launch(hash_leaves, Shape::buckets, threads, 0, key, even);
        holds_leaves = true;
    }

    void release_held_search()
    {
        launch_rounds(nullptr);
        holds_leaves = false;
    }

    void launch_rounds(const SipKey *next)
    {
        card.launch(collide<0>, Shape::buckets, threads, 0, even, odd);
        card.launch(collide<1>, Shape::buckets, threads, 0, odd, even);
        card.launch(collide<2>, Shape::buckets, threads, 0, even, odd);
        card.launch(collide_last, Shape::buckets, threads, 0, odd, last_pairs, next != nullptr,
                    next ? *next : SipKey{}, even);
        last_pairs.launch_match(card);
        card.launch(recover, 16, vendor::warp_size, 0, odd, last_pairs, card.begin_results());
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_beamhash3 = solver_ops_of<BeamHash3>;
