// Keeps KawPow's search compiled for the current period, and compiles the next period's in the background.
#pragma once

#include <future>
#include <map>

#include "gpu/kernels/kawpow_search.cuh"
#include "gpu/kernels/ptx/kawpow_ptx.h"
#include "gpu/runtime/cuda/ptx_compiler.cuh"

namespace kawpow
{

// Only the solver's thread calls it. It has one more thread while a compilation runs, which shares nothing.
class Compiler
{
public:
    void open(const Card &card, const solver_setup &setup)
    {
        algorithm = setup.algo;
        gpu = *setup.device;
        // The lanes of a warp wait for each other where they read the table from one bank of shared memory.
        // With eight copies only four lanes share a bank. Only cards with HBM have the room, and only they
        // gain.
        bool has_room = card.shared_available() >= table_bytes << many_copies_bits;
        copy_bits = has_room ? many_copies_bits : 0;
        start_compiling(setup.period);
    }

    // Nothing is queued. Only the first call waits for the compiler, so that the known-answer test and a
    // benchmark get the kernel that mines.
    void retarget(const Card &card, uint64_t new_period)
    {
        kernel.unload();
        period = new_period;
        for (auto kept = compiled.begin(); kept != compiled.end();)
            kept = kept->first + 1 < period || kept->first > period + 1 ? compiled.erase(kept) : ++kept;
        if (!std::exchange(has_waited, true))
            compiling.wait();
        advance();
        if (failure.text[0] && !std::exchange(has_told_failure, true))
            card.say("cannot compile %s's program, and interprets it at a fraction of the speed: %s",
                     algorithm->title, failure.text);
    }

    // Returns false, and launches nothing, while the period has no kernel.
    bool launch(Card &card, const Search &search)
    {
        advance();
        if (!kernel)
            return false;
        // A block with many copies has a multiprocessor to itself, and stays for the whole search.
        unsigned threads = copy_bits ? 1024 : 256, blocks = blocks_for(search.hits.count, threads);
        if (copy_bits)
            blocks = std::min<unsigned>(blocks, card.multiprocessors());
        card.launch_by(
            [&](vendor::Stream stream) { return kernel.launch(blocks, threads, stream, search, copy_bits); });
        return true;
    }

private:
    static constexpr size_t table_bytes = KAWPOW_TABLE_WORDS * sizeof(uint32_t);
    static constexpr uint32_t many_copies_bits = 3;

    struct Outcome {
        uint64_t period;
        std::string code; // empty after a failure
        error failure;
    };

    // Where no thread can be started, `advance` does the work instead.
    void start_compiling(uint64_t wanted)
    {
        compiling = std::async(
            std::launch::async | std::launch::deferred,
            [wanted, gpu = gpu, ptx = kawpow_ptx(kawpow_program_of(algorithm, wanted), copy_bits)] {
                Outcome outcome = {wanted, {}, {}};
                vendor::compile_ptx(gpu, ptx, &outcome.code, &outcome.failure);
                return outcome;
            });
    }

    // Takes what the compiler has finished, loads the period's kernel, and gives the compiler its next work.
    void advance()
    {
        if (compiling.valid() && compiling.wait_for(std::chrono::seconds(0)) != std::future_status::timeout) {
            Outcome outcome = compiling.get();
            if (outcome.code.empty())
                failure = outcome.failure;
            compiled[outcome.period] = std::move(outcome.code);
        }
        auto own = compiled.find(period);
        if (!kernel && own != compiled.end() && !own->second.empty() &&
            !kernel.load(own->second, "search_kawpow", table_bytes << copy_bits, &failure))
            own->second.clear();
        for (uint64_t wanted : {period, period + 1})
            if (!compiling.valid() && !compiled.count(wanted))
                start_compiling(wanted);
    }

    const algo *algorithm = nullptr;
    device gpu = {};
    uint32_t copy_bits = 0;
    uint64_t period = 0;
    vendor::LoadedKernel kernel;              // of that period
    std::map<uint64_t, std::string> compiled; // machine code, for that period and the two beside it
    std::future<Outcome> compiling;
    error failure = {};
    bool has_waited = false, has_told_failure = false;
};

} // namespace kawpow
