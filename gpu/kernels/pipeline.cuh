// Overlaps the searches of two nonces. Hashing waits for the integer pipe and the rounds wait for memory, so
// the kernels of one search also hash the leaves of the next.
#pragma once

#include "gpu/runtime/card.cuh"

// `Stages` has `candidates_max`, `lay_out(arena)`, `hash(card, puzzle)`, and `search(card, next)`,
// which also hashes the next puzzle if there is one. So a search is launched when the next is queued, or its
// results are asked for.
template <class Stages>
struct Pipeline : CardSolver {
    Stages stages;
    bool holds_leaves = false;

    bool create(const solver_setup &setup, error *error)
    {
        overlaps = true;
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
    }

    void release_held_search()
    {
        stages.search(card, nullptr);
        holds_leaves = false;
    }
};
