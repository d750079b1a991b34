// The nodes of BeamHash III's tree, and how they are made.
//
// A record is 64 bytes, laid out as the mix reads it: the node's work bits, then its leaf indices in tree
// order. It is mixed as it is made, since the mix decides its bucket. Its low 24 bits must collide in the
// next round: 7 of them are the key, and the other 17 choose the bucket.
#pragma once

#include <sodium.h>

#include "gpu/kernels/bits.cuh"

namespace beamhash3
{

constexpr int index_bits = 25, key_bits = 7, bucket_bits = 17, collision_bits = key_bits + bucket_bits;

using Record = Bits<16>;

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

// What one of a node's eight words adds to the sum of its mix.
DEVICE uint64_t mix_term(const Record &line, int word)
{
    return rotate_left(line.get64(64 * word), 29 * (word + 1) % 64);
}

// The new first word of a node.
DEVICE uint64_t mix(const Record &line)
{
    uint64_t sum = 0;
#pragma unroll
    for (int word = 0; word < 8; word++)
        sum += mix_term(line, word);
    return rotate_left(sum, 24);
}

DEVICE uint32_t bucket_of(const Record &record)
{
    return record.get(key_bits, bucket_bits);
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

inline SipKey key_of(const puzzle &puzzle)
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

DEVICE Record unmixed_leaf(const SipKey &key, uint32_t index)
{
    Record leaf;
#pragma unroll
    for (int word = 0; word < 7; word++)
        leaf.set64(word, sip(key, 8 * index + word));
    leaf.set64(7, index);
    return leaf;
}

DEVICE Record make_leaf(const SipKey &key, uint32_t index)
{
    Record leaf = unmixed_leaf(key, index);
    leaf.set64(0, mix(leaf));
    return leaf;
}

template <int Child>
DEVICE Record make_parent(const Record &a, const Record &b)
{
    Record parent = parent_line<Child>(a, b, stored_bits(Child + 1));
    parent.set64(0, parent_mix<Child>(a, b));
    return parent;
}

// A node of layer 1 can be stored in brief, as its first word and its two indices. The mix changes no other
// word, so the rest is the XOR of 12 SipHash words.
template <class Stored>
DEVICE Stored abridge(const Record &record)
{
    if constexpr (sizeof(Stored) == sizeof(Record))
        return record;
    else
        return {record.words[0], record.words[1], record.get(stored_bits(1), index_bits),
                record.get(stored_bits(1) + index_bits, index_bits)};
}

DEVICE Record rebuild(const SipKey &key, const Bits<4> &node)
{
    // One leaf after the other, because both at once take more registers than a thread has.
    Record both = {}, record = {};
#pragma unroll 1
    for (int leaf = 0; leaf < 2; leaf++)
        both = both ^ unmixed_leaf(key, leaf ? node.words[3] : node.words[2]);
    record.copy(0, stored_bits(1), both, collision_bits);
    record.put(stored_bits(1), index_bits, node.words[2]);
    record.put(stored_bits(1) + index_bits, index_bits, node.words[3]);
    record.set64(0, node.get64(0));
    return record;
}

} // namespace beamhash3
