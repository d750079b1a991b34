// Layer 3 of BeamHash III in 32 bytes a node, where the nodes themselves would take 64.
//
// All that is left to do with two such nodes is to mix their parent, and to look for another parent that
// agrees with it in 48 bits. The mix is a sum of eight rotated words, and those 48 bits are bits 0 to 23 and
// 40 to 63 of the sum:
//
//     words 0 to 3    the XOR of the two nodes' work bits
//     word 4          32 more such bits, which land on bits 17 to 48; then the left node's indices begin
//     words 5 to 7    the left node's other indices; then the right node's first, which lands on bits 16 to
//     39
//
// A summary therefore keeps the node's own share of each term, already rotated, and of that only bits 0 to 15
// and 41 to 63. Two summaries give the low 16 bits of the sum exactly, and the high 23 but for the carry from
// below, which is at most 6. So two parents that agree have the same low bits and nearly the same high bits.
// About 9000 other couples a nonce do too, and the search tells them apart by hashing their leaves again.
#pragma once

#include "gpu/kernels/beamhash3_nodes.cuh"

namespace beamhash3
{

// Where the two children of a node lie in their layer.
struct Origin {
    static constexpr int slot_bits = 9, bits = 2 * slot_bits + bucket_bits;

    uint32_t bucket, slots;

    static DEVICE Origin of(uint32_t bucket, uint32_t first_slot, uint32_t second_slot)
    {
        return {bucket, second_slot << slot_bits | first_slot};
    }

    DEVICE uint32_t slot(int child) const { return slots >> child * slot_bits & low_bits(slot_bits); }
};

// What two summaries tell of their parent's mix.
struct RoughMix {
    static constexpr int low_width = 16, high_width = 23;
    // The carries of two sums differ by more than this once in 50,000 times.
    static constexpr uint32_t tolerance = 4;

    uint32_t low, high;
};

struct Summary {
    Bits<8> bits;

    // The summary of the parent of two records of layer 2, and in `bucket` its place in layer 3.
    static DEVICE Summary of_parent(const Record &a, const Record &b, Origin origin, uint32_t &bucket)
    {
        Record node = make_parent<2>(a, b), work = {}, indices = {};
        work.copy(0, mixed_bits(4), node, collision_bits);
        indices.copy(mixed_bits(4), 8 * index_bits, node, stored_bits(3));
        bucket = bucket_of(node);

        Summary summary = {};
        summary.bits.put(0, key_bits, node.get(0, key_bits));
#pragma unroll
        for (int word = 0; word < work_terms; word++)
            summary.put_term(word, mix_term(work, word));
        summary.put_term(index_term, mix_term(indices, 4) + mix_term(indices, 5) + mix_term(indices, 6) +
                                         mix_term(indices, 7));
        summary.bits.put(tail_at, tail_width, high_of(mix_term(work, 4)));
        summary.bits.put(order_at, order_width, order_of(node.get(stored_bits(3), index_bits)));
        summary.bits.put(origin_at, bucket_bits, origin.bucket);
        summary.bits.put(origin_at + bucket_bits, 2 * Origin::slot_bits, origin.slots);
        return summary;
    }

    DEVICE Origin origin() const
    {
        return {bits.get(origin_at, bucket_bits), bits.get(origin_at + bucket_bits, 2 * Origin::slot_bits)};
    }

    DEVICE RoughMix mix_with(const Summary &other) const
    {
        bool is_left = bits.get(order_at, order_width) < other.bits.get(order_at, order_width);
        Summary both = {bits ^ other.bits}, left = {choose(is_left, bits, other.bits)};
        uint32_t low = left.low(index_term),
                 high = left.high(index_term) + both.bits.get(tail_at, tail_width);
#pragma unroll
        for (int term = 0; term < work_terms; term++) {
            low += both.low(term);
            high += both.high(term);
        }
        return {low & low_bits(RoughMix::low_width), high & low_bits(RoughMix::high_width)};
    }

private:
    // The fields in their order: the key, the low parts of five terms, their high parts, the high part of
    // word 4's work bits (the tail), the order and the origin.
    static constexpr int work_terms = 4, index_term = work_terms, terms = 5, tail_width = 8, order_width = 11;
    static constexpr int lows_at = key_bits, highs_at = lows_at + terms * RoughMix::low_width;
    static constexpr int tail_at = highs_at + terms * RoughMix::high_width, order_at = tail_at + tail_width;
    static constexpr int origin_at = order_at + order_width;
    static_assert(origin_at + Origin::bits == 8 * sizeof bits);

    static DEVICE uint32_t high_of(uint64_t term)
    {
        return term >> (64 - RoughMix::high_width);
    }

    // The left node is the one with the lesser first index. That index is the least of 8 and so mostly small:
    // 1 - (1 - x)^8 keeps the order and spreads it evenly. Two nodes then tie once in 2048 times, and half of
    // the ties are settled wrongly, which loses the pair.
    static DEVICE uint32_t order_of(uint32_t first_index)
    {
        uint32_t rest = ~(first_index << (32 - index_bits));
#pragma unroll
        for (int squaring = 0; squaring < 3; squaring++)
            rest = vendor::multiply_high(rest, rest);
        return ~rest >> (32 - order_width);
    }

    DEVICE void put_term(int term, uint64_t value)
    {
        bits.put(lows_at + term * RoughMix::low_width, RoughMix::low_width,
                 value & low_bits(RoughMix::low_width));
        bits.put(highs_at + term * RoughMix::high_width, RoughMix::high_width, high_of(value));
    }

    DEVICE uint32_t low(int term) const
    {
        return bits.get(lows_at + term * RoughMix::low_width, RoughMix::low_width);
    }

    DEVICE uint32_t high(int term) const
    {
        return bits.get(highs_at + term * RoughMix::high_width, RoughMix::high_width);
    }
};

} // namespace beamhash3
