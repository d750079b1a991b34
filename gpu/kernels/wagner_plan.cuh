// From the short description of an Equihash variant to the layout of each of its layers, at compile time.
//
// A record holds, from its low bit up: the key (its digit less the bits of its bucket), the later digits, and
// a trail. The trail leads back to the leaves. It starts as a leaf's index, and a parent's is its children's
// side by side. Where that no longer fits, it starts again as a link: the bucket and two slots of the
// children, whose layer is then an anchor and has to last until the search ends.
#pragma once

#include "gpu/kernels/pair_list.cuh"

// What a variant's description leaves unsaid.
struct VariantDefaults {
    static constexpr int header_bytes = 108, nonce_bytes = 32;
    static constexpr bool summed = false; // leaves come from running sums of 16 digests
    static constexpr int blank_bits = 0;  // first bits of a leaf that count as zero

    // A bucket has room for `slots` records and `pairs` pairs. In the largest searches that are worth
    // completing, the last layer's buckets make `last_pairs` on average.
    static constexpr int slots = 592, pairs = 768, last_pairs = 512;
    static constexpr int leaf_slots = 0, leaf_pairs = 0; // where layer 0 differs
    static constexpr int threads = 256;
    static constexpr int bin_bits = 10;

    static constexpr bool lean = false; // records have 16 bytes where they can, and not 32
    // What the table that is spare at the end of a search takes: the next nonce's leaves, or else the last
    // pairs.
    static constexpr bool fuses_leaves = true;
    // Of the next nonce's digests, so many warps' for each bucket are computed early, in so many rounds.
    static constexpr int early_warps = 0, early_rounds = 1;
};

constexpr int leaves_anchor = -1;

template <class V, int Number>
struct LayerPlan;

// Stands before layer 0, to end the recursion.
template <class V>
struct LayerPlan<V, -1> {
    static constexpr int link_bits = 0, trail_items = 0, item_bits = 0, anchor = leaves_anchor, table = -1;
    static constexpr unsigned anchored_tables = 0;
};

__host__ __device__ constexpr int lowest_clear_bit(unsigned bits)
{
    return bits & 1 ? 1 + lowest_clear_bit(bits >> 1) : 0;
}

template <class V, int Number>
struct LayerPlan {
    using Child = LayerPlan<V, Number - 1>;
    static constexpr bool is_leaves = Number == 0;
    static constexpr int digit_bits = V::n / (V::k + 1);
    static constexpr int key_bits = digit_bits - V::bucket_bits - (is_leaves ? V::blank_bits : 0);
    static constexpr int later_bits = V::n - (Number + 1) * digit_bits;
    static constexpr int trail_at = key_bits + later_bits;
    static constexpr int joined_trail_bits =
        is_leaves ? V::leaf_bits : 2 * Child::trail_items * Child::item_bits;
    static constexpr bool narrow =
        trail_at + joined_trail_bits <= 128 || (!is_leaves && trail_at + Child::link_bits <= 128);
    static constexpr int bytes = V::lean && narrow ? 16 : 32;

    using Shape =
        LayerShape<bytes, V::bucket_bits, key_bits, is_leaves && V::leaf_slots ? V::leaf_slots : V::slots,
                   is_leaves && V::leaf_pairs ? V::leaf_pairs : V::pairs>;
    static constexpr int link_bits = V::bucket_bits + 2 * Shape::slot_bits;

    static constexpr bool anchors_child = trail_at + joined_trail_bits > 8 * bytes;
    static constexpr int trail_items = is_leaves || anchors_child ? 1 : 2 * Child::trail_items;
    static constexpr int item_bits = is_leaves       ? V::leaf_bits
                                     : anchors_child ? Child::link_bits
                                                     : Child::item_bits;
    static constexpr int anchor = anchors_child ? Number - 1 : Child::anchor;
    static_assert(trail_at + trail_items * item_bits <= 8 * bytes, "the record is too narrow");

    // A layer takes the first table that holds neither its children nor an anchor.
    static constexpr unsigned child_table = is_leaves ? 0 : 1U << (is_leaves ? 0 : Child::table);
    static constexpr unsigned anchored_tables = Child::anchored_tables | (anchors_child ? child_table : 0);
    static constexpr int table = lowest_clear_bit(anchored_tables | child_table);
};

// Layers 0 to k - 2 lie in tables; the pairs of the last of them go to the matcher.
template <class V>
struct WagnerMemory {
    static constexpr int last = V::k - 2;
    template <int Number>
    using ShapeOf = typename LayerPlan<V, Number>::Shape;

    using Last = LayerPlan<V, last>;
    static constexpr int spare = lowest_clear_bit(Last::anchored_tables | 1U << Last::table);

    static constexpr int leaf_bytes = (V::n + 7) / 8, leaves_per_digest = 512 / V::n;
    static constexpr int digest_parts = blocks_for(leaves_per_digest * leaf_bytes, sizeof(uint4));

    uint4 *tables[last + 2], *early_digests;
    uint32_t *counts[last + 1];
    PairList<ShapeOf<last>, V::last_pairs, V::bin_bits> last_pairs;

    template <int Number>
    ANYWHERE Layer<ShapeOf<Number>> layer() const
    {
        return {tables[LayerPlan<V, Number>::table], counts[Number]};
    }

    void lay_out(Arena &arena)
    {
        for (uint32_t *&each : counts)
            each = Layer<ShapeOf<0>>::take_counts(arena);
        for (int table = 0; table < last + 2; table++)
            if (table != spare)
                tables[table] = arena.take<uint4>(parts_of(table));
        last_pairs.lay_out_counts(arena);

        Arena shared_with_spare = arena;
        tables[spare] = arena.take<uint4>(std::max(parts_of(spare), V::fuses_leaves ? parts_of(0) : 0));
        Arena &late = V::fuses_leaves ? arena : shared_with_spare;
        last_pairs.lay_out_entries(late);
        Arena shared_with_bins = late;
        last_pairs.bins.lay_out_scratch(late);
        arena.cover(shared_with_spare);
        // Early digests are needed until the leaves are scattered: before the bins fill, or else after.
        early_digests =
            (V::fuses_leaves ? shared_with_bins : arena)
                .template take<uint4>((V::early_warps * vendor::warp_size * digest_parts) << V::bucket_bits);
        arena.cover(shared_with_bins);
    }

    // The same memory, as the next search uses it.
    WagnerMemory next() const
    {
        WagnerMemory swapped = *this;
        if (V::fuses_leaves)
            std::swap(swapped.tables[0], swapped.tables[spare]);
        return swapped;
    }

private:
    template <int Number = last>
    static constexpr size_t parts_of(int table)
    {
        size_t own = LayerPlan<V, Number>::table == table ? ShapeOf<Number>::total_parts : 0;
        if constexpr (Number > 0)
            return std::max(own, parts_of<Number - 1>(table));
        return own;
    }
    static_assert(last > 0, "the leaves' counts are free while the last layer is read");
};
