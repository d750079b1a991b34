// BeamHash III in two layouts: where each keeps its layers, and the order of its launches. docs/kernels.md
// explains the records.
#include "gpu/kernels/beamhash3_rounds.cuh"
#include "gpu/kernels/pipeline.cuh"

namespace
{

using namespace beamhash3;

// Deals out the leaves of one nonce to the kernels that hash them. Without a nonce it deals nothing.
class KeyDealer
{
public:
    KeyDealer(const puzzle *puzzle, const KeyCells &cells)
        : share{puzzle ? key_of(*puzzle) : SipKey{}, cells, 0, puzzle ? leaf_count : 0, 0}
    {
    }

    const SipKey &key() const { return share.key; }

    KeyShare deal(uint32_t blocks, uint32_t per_block)
    {
        KeyShare dealt = share;
        dealt.per_block = per_block;
        share.first += blocks * per_block;
        return dealt;
    }

    KeyShare deal_rest(uint32_t blocks)
    {
        return deal(blocks,
                    blocks_for(leaf_count - share.first, blocks * vendor::warp_size) * vendor::warp_size);
    }

private:
    KeyShare share;
};

template <class Shape>
void launch_trim(Card &card, const Layer<Shape> &layer)
{
    card.launch(trim_counts<Shape>, buckets / round_threads, round_threads, 0, layer);
}

// What the layouts have in common.
template <class Shape1, class Shape3>
struct Layers {
    static constexpr uint32_t candidates_max = 32;

    KeyCells cells;
    Layer<Shape1> layer1;
    Layer<Whole> layer2;
    Layer2Indices layer2_indices;
    Layer<Shape3> layer3;
    MixBins bins;
    SipKey key; // of the nonce that the next search will finish

    void lay_out_counts(Arena &arena)
    {
        for (uint32_t **counts : {&layer1.counts, &layer2.counts, &layer3.counts})
            *counts = layer2.take_counts(arena);
        bins.lay_out_counts(arena);
    }

    void launch_hash(Card &card, const puzzle &puzzle)
    {
        KeyDealer dealer(&puzzle, cells);
        card.launch(hash_keys, buckets, round_threads, 0, dealer.deal_rest(buckets));
        key = dealer.key();
    }

    void launch_first_round(Card &card)
    {
        cells.launch_sort(card);
        card.launch(collide_leaves<Shape1>, buckets, round_threads, 0, key, cells, 0U, layer1);
    }

    void launch_last_rounds(Card &card, KeyDealer &next)
    {
        card.launch(collide_summaries<Shape3>, buckets, round_threads, 0, layer3, bins,
                    next.deal_rest(buckets));
        launch_last_match(card, next);
        card.end_results();
    }

    void launch_last_match(Card &card, const KeyDealer &next)
    {
        constexpr uint32_t warps = 4;
        card.launch(match_mixes, MixBins::bins, BinSearch::threads, 0, bins);
        card.launch(confirm<Shape3>, RoughMatches::capacity / warps, warps * vendor::warp_size, 0, key,
                    bins.matches, layer3, layer2_indices, card.result_buffer());
        key = next.key();
    }
};

// Hashes least. A search finds its layer 1 ready, and leaves that of the next nonce. The early buckets of
// that nonce's round 1 run beside round 4, and their parents fit the first plane of layer 1. The second plane
// has to wait until layer 3 is done with. The memory from left to right, and in time from top to bottom:
//
//     | layer 2 | layer 1: plane 1      | plane 2 |        | next keys |
//     | layer 2 | halfway |             | layer 3 | sorted | next keys |
//     | layer 2 | next layer 1: plane 1 | layer 3 | sorted | bins      |
//     |         | next layer 1: plane 1 | plane 2 | sorted |           |
struct Wide : Layers<WholeInPlanes, Summaries> {
    using FirstPlane = FirstPlaneOf<Record>;

    // Rounds 2 and 3 wait for memory, so they hash the next nonce's leaves: this many of a block's 256 in
    // round 2.
    static constexpr uint32_t second_round_leaves = 160;

    static_assert(Summaries::total_parts == FirstPlane::total_parts);

    void lay_out(Arena &arena)
    {
        lay_out_counts(arena);
        layer2.table = arena.take<uint4>(Whole::total_parts);
        Arena sorting = arena;
        cells.lay_out_halfway(sorting, 2);
        layer1.table = arena.take<uint4>(FirstPlane::total_parts);
        layer3.table = arena.take<uint4>(Summaries::total_parts);
        cells.lay_out_sorted(arena);
        Arena hashing = arena;
        cells.lay_out_keys(hashing);
        bins.lay_out_table(arena);
        arena.cover(hashing);
        layer2_indices = {layer2.table, nullptr, 0};
    }

    void hash(Card &card, const puzzle &puzzle)
    {
        launch_hash(card, puzzle);
        launch_first_round(card);
    }

    void search(Card &card, const puzzle *next_puzzle)
    {
        KeyDealer next(next_puzzle, cells);
        if (next_puzzle)
            card.begin_routine();
        card.launch(collide_whole, buckets, round_threads, 0, layer1, layer2,
                    next.deal(buckets, second_round_leaves));
        card.launch(summarize<Summaries>, buckets, round_threads, 0, layer2, 0U, layer2_indices, layer3,
                    next.deal_rest(buckets));
        if (!next_puzzle)
            return launch_last_rounds(card, next);

        Layer<FirstPlane> first_plane = {layer1.table, layer1.counts};
        cells.launch_sort(card);
        card.launch(collide_summaries_and_leaves, buckets, round_threads, 0, layer3, bins, next.key(), cells,
                    first_plane);
        launch_last_match(card, next);
        launch_trim(card, first_plane);
        card.launch(collide_leaves<WholeInPlanes>, late_buckets, round_threads, 0, key, cells, early_buckets,
                    layer1);
        card.end_results();
    }
};

// Moves the fewest bytes, and fits a 4 GB card. A search finds the keys of its leaves ready, and leaves those
// of the next nonce. Layers 2 and 3 side by side would take too much memory, so round 3 has two launches. The
// first reads the early buckets of layer 2 and saves their indices; its summaries fit the first plane of
// layer 3. The rest of the search then has the memory of those buckets.
//
//     |               |                  | halfway, sorted |       | keys      |                 |
//     |               | layer 1          | layer 2: early buckets              | late buckets    |
//     | saved indices | layer 3: plane 1 | layer 2: early buckets              | late buckets    |
//     | saved indices | layer 3: plane 1 | plane 2          | bins | next keys | late buckets    |
struct Lean : Layers<Abridged, SummariesInPlanes> {
    using FirstPlane = FirstPlaneOf<Summary>;

    // Rounds 1 and 2 are busy with hashing of their own, and the next keys have no room before round 3's
    // second launch. Each block of that launch hashes so many leaves, and round 4 the rest.
    static constexpr uint32_t third_round_leaves = 256;

    static_assert(Abridged::total_parts <= FirstPlane::total_parts);
    static_assert(FirstPlane::total_parts * sizeof(uint4) +
                      MixBins::bins * MixBins::slots * sizeof(BinEntry) + leaf_count * sizeof *cells.keys <=
                  early_buckets * bucket_slots * sizeof(Record));

    void lay_out(Arena &arena)
    {
        lay_out_counts(arena);
        uint4 *saved_indices = arena.take<uint4>(early_buckets * bucket_slots);
        Arena late = arena;
        layer1.table = arena.take<uint4>(FirstPlane::total_parts);
        Arena early = arena;
        layer2.table = arena.take<uint4>(Whole::total_parts);
        cells.lay_out_halfway(early, 1);
        cells.lay_out_sorted(early);
        layer3.table = late.take<uint4>(SummariesInPlanes::total_parts);
        bins.lay_out_table(late);
        cells.lay_out_keys(late);
        layer2_indices = {layer2.table, saved_indices, early_buckets};
    }

    void hash(Card &card, const puzzle &puzzle) { launch_hash(card, puzzle); }

    void search(Card &card, const puzzle *next_puzzle)
    {
        KeyDealer next(next_puzzle, cells);
        card.begin_routine();
        Layer<FirstPlane> first_plane = {layer3.table, layer3.counts};
        launch_first_round(card);
        card.launch(collide_abridged, buckets, round_threads, 0, key, layer1, layer2);
        card.launch(summarize<FirstPlane>, early_buckets, round_threads, 0, layer2, 0U, layer2_indices,
                    first_plane, KeyShare{});
        launch_trim(card, first_plane);
        card.launch(summarize<SummariesInPlanes>, late_buckets, round_threads, 0, layer2, early_buckets,
                    layer2_indices, layer3, next.deal(late_buckets, third_round_leaves));
        launch_last_rounds(card, next);
    }
};

} // namespace

const solver_ops cuda_beamhash3 = solver_ops_of<Pipeline<Wide>>;
const solver_ops cuda_lean_beamhash3 = solver_ops_of<Pipeline<Lean>>;
