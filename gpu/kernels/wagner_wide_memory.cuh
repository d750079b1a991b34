// Where the layers of wide records lie. All have the same size, so they take turns in a few tables.
#pragma once

#include "gpu/kernels/pair_list.cuh"
#include "gpu/kernels/wagner_leaves.cuh"

__host__ __device__ constexpr int lowest_clear_bit(unsigned bits)
{
    return bits & 1 ? 1 + lowest_clear_bit(bits >> 1) : 0;
}

// A layer takes the first table that holds neither its children nor an anchor.
template <class V, int Number>
struct TablePlan {
    using Child = TablePlan<V, Number - 1>;
    static constexpr unsigned child_table = 1U << Child::table;
    static constexpr unsigned anchored_tables =
        Child::anchored_tables | (LayerPlan<V, Number>::anchors_child ? child_table : 0);
    static constexpr int table = lowest_clear_bit(anchored_tables | child_table);
};

template <class V>
struct TablePlan<V, 0> {
    static constexpr unsigned anchored_tables = 0;
    static constexpr int table = 0;
};

// Layers 0 to k - 2 lie in tables; the pairs of the last of them go to the matcher.
template <class V>
struct WideMemory {
    static constexpr int last = V::k - 2;
    template <int Number>
    using ShapeOf = typename LayerPlan<V, Number>::Shape;

    using Last = TablePlan<V, last>;
    static constexpr int spare = lowest_clear_bit(Last::anchored_tables | 1U << Last::table);
    static constexpr int digest_parts = blocks_for(Leaves<V>::digest_bytes, sizeof(uint4));

    uint4 *tables[last + 2], *early_digests;
    uint32_t *counts[last + 1];
    PairList<ShapeOf<last>, V::last_pairs, V::bin_bits> last_pairs;

    template <int Number>
    ANYWHERE Layer<ShapeOf<Number>> layer() const
    {
        return {tables[TablePlan<V, Number>::table], counts[Number]};
    }

    // Layer 0 of the next search.
    DEVICE Layer<ShapeOf<0>> next_leaves() const { return {tables[V::fuses_leaves ? spare : 0], counts[0]}; }

    void take_next_leaves()
    {
        if (V::fuses_leaves)
            std::swap(tables[0], tables[spare]);
    }

    // A warp's digests lie part by part, so that its reads and writes are whole lines.
    DEVICE uint4 &early_part(uint32_t counter, int part) const
    {
        constexpr uint32_t warp = vendor::warp_size;
        return early_digests[(counter / warp * digest_parts + part) * warp + counter % warp];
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
        early_digests = (V::fuses_leaves ? shared_with_bins : arena)
                            .template take<uint4>(V::early_warps * Leaves<V>::per_part * digest_parts);
        arena.cover(shared_with_bins);
    }

private:
    template <int Number = last>
    static constexpr size_t parts_of(int table)
    {
        size_t own = TablePlan<V, Number>::table == table ? ShapeOf<Number>::total_parts : 0;
        if constexpr (Number > 0)
            return std::max(own, parts_of<Number - 1>(table));
        return own;
    }
    static_assert(last > 0, "the leaves' counts are free while the last layer is read");
    static_assert(V::early_warps * Leaves<V>::per_part <= Leaves<V>::digests &&
                  V::early_warps % V::early_rounds == 0);
};
