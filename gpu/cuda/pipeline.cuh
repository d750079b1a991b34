// Overlaps the searches of two nonces. Hashing waits for the integer pipe and the last round for memory, so
// each block of that round hashes leaves of the next nonce while its bucket loads.
#pragma once

#include "gpu/cuda/card.cuh"

// `Stages` has `lay_out`, `candidates_max`, `hashes_ahead`, `hash(card, puzzle)`, and `search(card, next)`, which also hashes
// the next puzzle if there is one. So a search is launched when the next is queued, or its results are asked
// for.
template <class Stages>
struct Pipeline : CardSolver {
    Stages stages;
    bool holds_leaves = false;

    bool create(const solver_setup &setup, error *error)
    {
        depth = Stages::hashes_ahead ? 3 : 2;
        return card.open(setup, Stages::candidates_max, error) &&
 card.allocate([&](Arena &arena) { stages.lay_out(arena); }, error);
    }

    void queue(const search &search)
    {
        if (holds_leaves)
            stages.search(card, &search.puzzle);
        else
            stages.hash(card, search.puzzle);
        holds_leaves = true;
        if (!Stages::hashes_ahead)
            release_held_search();
    }

    void release_held_search()
    {
        stages.search(card, nullptr);
        holds_leaves = false;
    }
};
