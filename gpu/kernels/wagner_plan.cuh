// From the short description of an Equihash variant to the record of each of its layers, at compile time.
// docs/kernels.md explains the terms, and shows the records that result.
//
// A record holds, from its low bit up: the key (its digit less the bits of its bucket), the later digits, and
// a trail that leads back to the leaves. A parent's trail is its children's side by side. Where that does not
// fit, the trail starts again as a link to the children. Their layer is then an anchor: recovery will read
// it.
//
// A variant chooses between two kinds of record:
//
//                          wide                          narrow
//     bytes                32                            as few as the variant says, from 5 to 24
//     a leaf's trail       its index                     none
//     a link               the bucket and two slots      the bucket alone
//     the later digits     all                           those that fit; recovery checks the rest
#pragma once

#include "gpu/kernels/buckets.cuh"
#include "gpu/kernels/packed_layer.cuh"

// What a variant's description leaves unsaid, whatever its records.
struct VariantDefaults {
    static constexpr int header_bytes = 108, nonce_bytes = 32;
    static constexpr bool summed = false; // leaves come from running sums of 16 digests
    static constexpr int blank_bits = 0;  // first bits of a leaf that count as zero
};

// In both kinds a bucket has room for `slots` records and `pairs` pairs, or in layer 0 for `leaf_slots` and
// `leaf_pairs` where those are set.
struct WideRecords {
    static constexpr bool narrow = false;
    static constexpr int threads = 256, slots = 592, pairs = 768, leaf_slots = 0, leaf_pairs = 0;

    // In the largest searches that are worth completing, the last layer's buckets make so many pairs on
    // average. The matcher sorts them into 2^bin_bits bins.
    static constexpr int last_pairs = 512, bin_bits = 10;

    // Whether the last round also scatters the next nonce's leaves, into the table that is spare by then.
    // If not, the last pairs take that table.
    static constexpr bool fuses_leaves = true;
    // Of the next nonce's digests, so many warps' for each bucket are computed early, in so many rounds.
    static constexpr int early_warps = 0, early_rounds = 1;
};

// Such a variant also lists the `record_bytes` of its k layers.
struct NarrowRecords {
    static constexpr bool narrow = true;
    // A bucket holds 2048 records on average. By calculation this room loses under one
    // solution in a thousand.
    static constexpr int threads = 512, slots = 2208, pairs = 2432, leaf_slots = 0, leaf_pairs = 0;

    // The lowest layer that stays in memory for recovery. With 2, the trail of layer 2 names both leaf
    // buckets, and the memory of layer 1 is free for later layers.
    static constexpr int lowest_kept = 1;

    // Round i also makes so many warps' worth of the next nonce's digests for each bucket, and scatters
    // their leaves. What the rounds leave is hashed by a kernel of its own.
    static constexpr int hashing_warps[8] = {};
};

constexpr int leaves_anchor = -1;

template <class V, int Number>
struct LayerPlan;

// Stands before layer 0, to end the recursion.
template <class V>
struct LayerPlan<V, -1> {
    static constexpr int later_bits = V::n, link_bits = 0, trail_items = 0, item_bits = 0;
    static constexpr int anchor = leaves_anchor;
};

template <class V>
constexpr int record_bytes_of(int layer)
{
    if constexpr (V::narrow)
        return V::record_bytes[layer];
    else
        return 32;
}

template <class V>
constexpr bool must_link(int layer)
{
    if constexpr (V::narrow)
        return layer == 1 || layer > V::lowest_kept;
    else
        return false;
}

template <class V, int Number>
struct LayerPlan {
    using Child = LayerPlan<V, Number - 1>;
    static constexpr bool is_leaves = Number == 0;
    static constexpr int bytes = record_bytes_of<V>(Number);
    static constexpr int digit_bits = V::n / (V::k + 1);
    static constexpr int key_bits = digit_bits - V::bucket_bits - (is_leaves ? V::blank_bits : 0);
    static constexpr int inherited_bits = Child::later_bits - digit_bits;

    static constexpr int slots = is_leaves && V::leaf_slots ? V::leaf_slots : V::slots;
    static constexpr int pairs = is_leaves && V::leaf_pairs ? V::leaf_pairs : V::pairs;
    using Shape = std::conditional_t<V::narrow, PackedShape<bytes, V::bucket_bits, key_bits, slots, pairs>,
                                     LayerShape<bytes, V::bucket_bits, key_bits, slots, pairs>>;
    static constexpr int link_bits = V::bucket_bits + (V::narrow ? 0 : 2 * bits_for(slots));

    static constexpr int joined_trail_bits = 2 * Child::trail_items * Child::item_bits;
    static constexpr bool anchors_child =
        must_link<V>(Number) || (!V::narrow && key_bits + inherited_bits + joined_trail_bits > 8 * bytes);
    static constexpr int anchor = anchors_child ? Number - 1 : Child::anchor;
    static constexpr int trail_items = is_leaves ? !V::narrow : anchors_child ? 1 : 2 * Child::trail_items;
    static constexpr int item_bits = is_leaves       ? V::leaf_bits
                                     : anchors_child ? Child::link_bits
                                                     : Child::item_bits;

    // Each bit that is cut off here doubles the false candidates that the last round reports.
    static constexpr int later_bits =
        std::min(inherited_bits, 8 * bytes - key_bits - trail_items * item_bits);
    static constexpr int trail_at = key_bits + later_bits;
    static_assert(V::narrow || later_bits == inherited_bits, "the record is too narrow");
    static_assert(inherited_bits - later_bits <= 10, "recovery would drown in false candidates");
};

// The first 64 bits of a record's later digits. Two records that are equal in them too are made of the same
// leaves. Their parent is dropped, because such nodes multiply from round to round.
template <class Plan, class Record>
DEVICE uint64_t later_digits(const Record &record)
{
    Bits<2> first = {};
    first.copy(0, min(Plan::later_bits, 64), record, Plan::key_bits);
    return first.get64(0);
}
