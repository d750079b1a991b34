// Where the layers of narrow records lie. They differ in size, and each takes the first stretch of memory
// that is free for as long as it is needed.
#pragma once

#include <array>

#include "gpu/kernels/wagner_leaves.cuh"

// The parts of the next nonce's digests that the rounds before `round` make.
template <class V>
constexpr uint32_t parts_hashed_before(int round)
{
    uint32_t parts = 0;
    for (int earlier = 0; earlier < round; earlier++)
        parts += V::hashing_warps[earlier];
    return parts;
}

// Layer 0 does not last until recovery, which hashes the few buckets that it needs again. Such a record
// holds the leaf's first 64 bits past its bucket's, its last 32 bits, and its index.
template <class V>
struct RebuiltPlan {
    using Leaf = LayerPlan<V, 0>;
    static constexpr int key_bits = Leaf::key_bits, trail_at = 96, later_bits = trail_at - key_bits;
    using Shape = PackedShape<16, V::bucket_bits, key_bits, Leaf::slots, Leaf::pairs>;
};

// A table's place in memory and in time. Round i reads layer i and writes layer i + 1. Recovery reads the
// kept layers in step k, and the rebuilt leaves in step k + 1.
struct Tenancy {
    size_t words;
    int first_step, last_step;
    size_t start = 0;

    constexpr size_t end() const { return start + words; }

    constexpr bool collides_with(const Tenancy &other) const
    {
        return first_step <= other.last_step && other.first_step <= last_step && start < other.end() &&
               other.start < end();
    }
};

template <class V>
struct NarrowMemory {
    static constexpr int rebuilt = V::k; // stands for the rebuilt leaves where a layer's number is asked for
    static constexpr uint32_t buckets = 1 << V::bucket_bits;
    static constexpr bool hashes_in_rounds = parts_hashed_before<V>(V::k) > 0;
    static_assert(V::hashing_warps[0] == 0, "the next leaves take the table that the first round reads");

    // The bucket of every leaf is also noted in the order of the digests, in a row for each leaf of a digest.
    // Recovery reads these rows in chunks, to find the leaves of a bucket.
    static constexpr uint32_t chunk = 8192, row = blocks_for(Leaves<V>::digests, chunk) * chunk;
    static_assert(V::bucket_bits <= 16);

    // Recovery lists the addresses of its trees' nodes, layer by layer.
    static constexpr uint32_t nodes_max = 1 << 15;

    template <int Number>
    using PlanOf = std::conditional_t<Number == rebuilt, RebuiltPlan<V>, LayerPlan<V, Number % rebuilt>>;

    uint32_t *tables[V::k + 1];
    uint16_t *leaf_buckets, *next_leaf_buckets;
    uint32_t *trees, *expanded_trees;

    // The first round empties layer 0, and a search starts by clearing all the rest.
    struct Counters {
        uint32_t sizes[V::k][buckets];         // of the buckets of layers 1 to `rebuilt`
        uint32_t wanted_buckets[buckets / 32]; // a bit for each leaf bucket to rebuild
        uint32_t trees[V::k];                  // those that are still candidates in each layer
    } * counters;
    uint32_t *leaf_sizes;

    template <int Number>
    DEVICE PackedLayer<typename PlanOf<Number>::Shape> layer() const
    {
        if constexpr (Number == 0)
            return {tables[0], leaf_sizes};
        else
            return {tables[Number], counters->sizes[Number - 1]};
    }

    void take_next_leaves() { std::swap(leaf_buckets, next_leaf_buckets); }

    void lay_out(Arena &arena)
    {
        auto places = place_tables(std::make_integer_sequence<int, V::k + 1>());
        size_t words = 0;
        for (const Tenancy &place : places)
            words = std::max(words, place.end());
        uintptr_t all = reinterpret_cast<uintptr_t>(arena.take<uint32_t>(words));
        for (int number = 0; number <= rebuilt; number++)
            tables[number] = reinterpret_cast<uint32_t *>(all + places[number].start * sizeof(uint32_t));

        leaf_buckets = arena.take<uint16_t>(Leaves<V>::per_digest * row);
        next_leaf_buckets =
            hashes_in_rounds ? arena.take<uint16_t>(Leaves<V>::per_digest * row) : leaf_buckets;
        trees = arena.take<uint32_t>(nodes_max);
        expanded_trees = arena.take<uint32_t>(nodes_max);
        counters = arena.take<Counters>(1);
        leaf_sizes = arena.take<uint32_t>(buckets);
    }

private:
    static constexpr int last_step_of(int number)
    {
        if (number == rebuilt || number == V::lowest_kept || (number == 0 && hashes_in_rounds))
            return V::k + 1;
        return number < V::lowest_kept ? number : V::k;
    }

    template <int... Numbers>
    static auto place_tables(std::integer_sequence<int, Numbers...>)
    {
        std::array<Tenancy, V::k + 1> places = {Tenancy{PlanOf<Numbers>::Shape::total_words,
                                                        Numbers == rebuilt ? V::k + 1 : Numbers - 1,
                                                        last_step_of(Numbers)}...};
        for (auto place = places.begin(); place != places.end(); ++place) {
            auto in_the_way = [&](const Tenancy &other) { return place->collides_with(other); };
            for (auto other = place; (other = std::find_if(places.begin(), place, in_the_way)) != place;)
                place->start = other->end();
        }
        return places;
    }
};
