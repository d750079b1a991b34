// The solver of Autolykos2. Every block has a table of its own. Where the card has room for two, the searches
// of one block also build the next block's table, with the arithmetic that they leave idle.
#include <chrono>
#include <cstring>

#include "gpu/kernels/autolykos_hash.cuh"
#include "gpu/kernels/hits.cuh"
#include "gpu/runtime/small_reads.cuh"

namespace
{

using namespace autolykos;

constexpr uint32_t threads = 128, blocks_per_sm = 6;

// For each multiprocessor, in one launch.
constexpr uint32_t nonces_per_multiprocessor = 1 << 17, rows_per_multiprocessor = 1 << 15;

// A search builds one row of the next table for this many nonces. A faster pace slows the search more, and
// with a slower one more blocks come before their table is ready.
constexpr uint32_t nonces_per_row = 32;

// The rows from `first` up to `end` of one table.
struct Rows {
    uint4 *table;
    uint32_t height, first, end;

    ANYWHERE uint32_t blocks() const { return blocks_for(end - first, threads); }

    DEVICE void build(uint32_t block) const
    {
        uint32_t block_first = first + block * threads;
        if (block_first + threadIdx.x >= end)
            return;
        Number row = compute_row(height, block_first + threadIdx.x);
        // The address is summed in 64 bits, so that the row's index need not be kept in a register until
        // here.
#pragma unroll
        for (int part = 0; part < row_parts; part++)
            table[(size_t(block_first) + threadIdx.x) * row_parts + part] = part_of(row, part);
    }
};

// Without the second bound, the compiler saves registers for one more block, and the kernel is 2% slower.
__global__ void __launch_bounds__(threads, vendor::blocks_at_once(blocks_per_sm, threads))
    build_rows(Rows rows)
{
    rows.build(blockIdx.x);
}

// Every `stride`-th block builds rows until there are none left, and all other blocks search. `message` is
// the header and the first nonce.
__global__ void __launch_bounds__(threads, vendor::blocks_at_once(blocks_per_sm, threads))
    search_autolykos(Bits<10> message, LanePair pair, Hits hits, Rows next, Divisor stride)
{
    uint32_t builder = stride.quotient(blockIdx.x);
    if (builder < next.blocks() && blockIdx.x == builder * stride.value)
        return next.build(builder);
    uint32_t steps = (blockIdx.x - min(builder + 1, next.blocks())) * threads + threadIdx.x;
    message.words[9] = swap_bytes(swap_bytes(message.words[9]) + steps);
    hits.consider(steps, pair.first_bits_of_hash(message));
}

struct Table {
    uint4 *parts;
    uint32_t rows, height;
    uint32_t built; // the rows for which a launch has been queued

    // Takes on up to `most` of the rows that are left.
    Rows claim(uint32_t most)
    {
        uint32_t first = built;
        built += std::min(most, rows - built);
        return {parts, height, first, built};
    }
};

struct Autolykos : CardSolver {
    const algo *algorithm;
    vendor::SmallReads small_reads;
    Table current, next; // `next` has no rows where only one table fits

    bool create(const solver_setup &setup, error *error)
    {
        batch = setup.device->multiprocessors * nonces_per_multiprocessor;
        algorithm = setup.algo;
        if (!card.open(setup, HITS_MAX, error))
            return false;
        small_reads.ask();
        return true;
    }

    bool retarget(uint64_t period, error *error)
    {
        auto height = uint32_t(period);
        if (next.parts && next.height == height)
            std::swap(current, next);
        uint32_t rows = autolykos_rows(algorithm, height), next_rows = autolykos_rows(algorithm, height + 1);
        // Tables of another size go first, so that they take no room from the one that is needed now.
        bool is_resized = current.rows != rows;
        if (is_resized)
            release(current);
        if (is_resized || next.rows != next_rows)
            release(next);
        if (!prepare(current, height, rows, error) || !build(error) || !check(error))
            return false;
        bool fits_two = next.parts || bytes_of(next_rows) <= card.memory_available();
        return !fits_two || prepare(next, height + 1, next_rows, error);
    }

    static size_t bytes_of(uint32_t rows)
    {
        Arena measure;
        measure.take<Number>(rows);
        return measure.size();
    }

    void release(Table &table)
    {
        card.release(table.parts);
        table = {};
    }

    // A table that is already for this height keeps the rows that it has.
    bool prepare(Table &table, uint32_t height, uint32_t rows, error *error)
    {
        if (table.parts && table.height == height)
            return true;
        uint4 *parts = table.parts;
        if (!parts &&
            !card.allocate([&](Arena &arena) { parts = arena.take<uint4>(size_t(rows) * row_parts); }, error))
            return false;
        table = {parts, rows, height, 0};
        return true;
    }

    // It builds in short launches, so that a newer block or a stop need not wait for the whole table.
    bool build(error *error)
    {
        if (current.built == current.rows)
            return true;
        auto start = std::chrono::steady_clock::now();
        uint32_t missing = current.rows - current.built;
        while (current.built < current.rows) {
            Rows rows = current.claim(card.multiprocessors() * rows_per_multiprocessor);
            card.launch(build_rows, rows.blocks(), threads, 0, rows);
            if (!card.keep_going(error))
                return false;
        }
        std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
        card.say("table of height %u, %zu MiB: %s in %.2f s", current.height, bytes_of(current.rows) / MIB,
                 missing == current.rows ? "built" : "finished", took.count());
        return true;
    }

    // Compares evenly spread rows, the first and the last among them, with the host's. A share carries no
    // hash, so a pool could only call the shares of a wrong table too weak.
    bool check(error *error)
    {
        constexpr uint32_t spread = 8;
        for (uint64_t i = 0; i <= spread; i++) {
            auto index = uint32_t((current.rows - 1) * i / spread);
            uint8_t built[AUTOLYKOS_ROW_BYTES], expected[AUTOLYKOS_ROW_BYTES];
            autolykos_row(current.height, index, expected);
            reverse_bytes(expected, sizeof expected);
            card.copy(built, current.parts + size_t(index) * row_parts, sizeof built);
            if (!card.healthy(error))
                return false;
            if (memcmp(built, expected, sizeof built) != 0)
                return fail_as(
                    error, ERROR_WRONG_RESULT,
                    "found row %u of the table wrong; the card must compute it as the host does: lower "
                    "its overclock, or raise its voltage",
                    index);
        }
        return true;
    }

    void queue(const search &search)
    {
        Bits<10> message;
        memcpy(message.words, search.puzzle.header, 32);
        memcpy(message.words + 8, search.puzzle.nonce, 8);
        // The building blocks take longer than the others. So the grid's last sixteenth has none, and keeps
        // the card busy until they have ended.
        Rows rows = next.claim(search.count / nonces_per_row / threads * threads);
        uint32_t blocks = blocks_for(search.count, threads) + rows.blocks();
        uint32_t stride = (blocks - blocks / 16) / std::max(1U, rows.blocks());
        card.launch(search_autolykos, blocks, threads, 0, message, LanePair{current.parts, current.rows},
                    Hits(card, search), rows, Divisor(stride));
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_autolykos = solver_ops_of<Autolykos>;
