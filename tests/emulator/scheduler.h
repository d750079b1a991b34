// Runs a kernel on the CPU: one block at a time, with a fibre for each of its threads.
//
// Blocks, warps and lanes take their turns in a seeded order. A warp runs alone all the way to the next
// __syncthreads, and a lane to the next call of its warp, so whatever depends on a missing barrier goes
// wrong. Shared memory starts each block full of noise, and a write just outside a shared variable is a
// fault.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

struct GridIndex {
    unsigned x;
};
extern GridIndex threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{

constexpr int warp_size = 32;

struct Launch {
    std::function<void()> kernel;
    unsigned blocks, threads;
    size_t dynamic_bytes, shared_limit;
};

struct Outcome {
    size_t shared_bytes; // static and dynamic; the run stops after the first block that is past the limit
    std::string fault;   // empty unless the kernel broke a rule
};

// One host thread at a time may call this.
Outcome run(const Launch &launch, uint64_t seed);

// The rest is for a kernel's threads.

// Waits for the whole warp, and returns what each of its lanes brought. A lane that has ended brings 0.
const uint32_t *exchange_in_warp(uint32_t value);

// Waits for the whole block, and returns whether any thread's `vote` was true.
bool wait_for_block(bool vote);

// The launch's dynamic shared memory, which must be from `least` to `most` bytes.
void *dynamic_shared_memory(size_t least, size_t most);

} // namespace emulator
