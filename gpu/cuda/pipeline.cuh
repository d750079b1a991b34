// Overlaps the searches of two nonces. Hashing waits for the integer pipe and the last round for memory, so
// each block of that round hashes leaves of the next nonce while its bucket loads.
#pragma once

#include "gpu/cuda/card.cuh"

// Calls `task(number)` for this block's share of the numbers below `count`, rounded up to whole warps.
template <uint32_t Count, uint32_t Blocks, class Task>
DEVICE void for_own_share(Task task)
{
    constexpr uint64_t warps = (Count + vendor::warp_size - 1) / vendor::warp_size;
    auto start_of = [](uint32_t block) { return uint32_t(block * warps / Blocks) * vendor::warp_size; };
#pragma unroll 1
    for (uint32_t number = start_of(blockIdx.x) + threadIdx.x; number < start_of(blockIdx.x + 1);
         number += blockDim.x)
        task(number);
}

// `Stages` has `create`, `hashes_ahead`, `hash(card, puzzle)`, and `search(card, next)`, which also hashes
// the next puzzle if there is one. So a search is launched when the next is queued, or its results are asked
// for.
template <class Stages>
struct Pipeline : CardSolver {
    Stages stages;
    bool holds_leaves = false;

    bool create(const solver_setup &setup, error *error)
    {
        depth = Stages::hashes_ahead ? 3 : 2;
        return stages.create(card, setup, error);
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
