// Overlaps the searches of two nonces. Hashing waits for the integer pipe and the end of a search for memory,
// so the next nonce's leaves are hashed beside that end, into a table that the rounds have emptied.
#pragma once

#include "gpu/cuda/card.cuh"
#ifndef X_HASH
#define X_HASH 256
#endif

// Beside other kernels the hash has one block on each multiprocessor, and so half of its registers.
constexpr int hash_threads = X_HASH, hash_blocks_per_sm = 1024 / X_HASH;

// Calls `task(wanted, number)` in whole warps, for each number below `count`, with a grid of any size.
template <class Task>
DEVICE void share_out(uint32_t count, Task task)
{
#pragma unroll 1
    for (uint32_t number = blockIdx.x * blockDim.x + threadIdx.x; number - vendor::lane() < count;
         number += gridDim.x * blockDim.x)
        task(number < count, number);
}

// `Stages` has `create`, `hashes_ahead`, `hash_tasks`, and the launchers `hash`, `scatter_rounds` and
// `finish`. A search's rounds are launched when the next search is queued, or its results are asked for.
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
        if (holds_leaves) {
            stages.scatter_rounds(card);
            card.overlap([&] { stages.hash(card, search.puzzle, card.multiprocessors(), hash_threads); },
                         [&] { stages.finish(card, true); });
            return;
        }
        constexpr uint32_t threads = 128;
        stages.hash(card, search.puzzle, blocks_for(Stages::hash_tasks, threads), threads);
        holds_leaves = true;
        if (!Stages::hashes_ahead)
            release_held_search();
    }

    void release_held_search()
    {
        stages.scatter_rounds(card);
        stages.finish(card, false);
        holds_leaves = false;
    }
};
