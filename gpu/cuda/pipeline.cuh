// Overlaps the searches of two nonces. Hashing waits for the integer pipe and the rounds wait for memory, so
// the kernels of one search also hash the leaves of the next.
#pragma once

#include "gpu/cuda/card.cuh"

// How a solver keeps in step with its thread. A wake costs the host a quarter of a millisecond.
enum class Stride {
    single,  // one search runs, one waits behind it, and one is held
    grouped, // likewise, but a large card is done so soon that it wakes the thread only for every fourth
    deep,    // searches are so short that the host needs a long queue to check the richer ones
};

// `Stages` has `stride`, `candidates_max`, `lay_out(arena)`, `hash(card, puzzle)`, and `search(card, next)`,
// which also hashes the next puzzle if there is one. So a search is launched when the next is queued, or its
// results are asked for.
template <class Stages>
struct Pipeline : CardSolver {
    Stages stages;
    bool holds_leaves = false;

    bool create(const solver_setup &setup, error *error)
    {
        constexpr int large = 100;
        unsigned group = Stages::stride == Stride::grouped && setup.device->multiprocessors >= large ? 4 : 1;
        card.wake_every(group);
        depth = Stages::stride == Stride::deep ? unsigned(SOLVER_DEPTH_MAX) : group + 2;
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
