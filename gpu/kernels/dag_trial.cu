// The DAG simulator's kernels: Ethash's walk without Keccak, over noise.
#include <chrono>
#include <vector>

#include "gpu/kernels/hashimoto.cuh"
#include "gpu/kernels/hits.cuh"

namespace
{

using namespace hashimoto;

constexpr uint32_t pages_per_mib = MIB / ETHASH_PAGE_BYTES, parts_per_mib = pages_per_mib * page_parts;

// Four words in which every bit depends on every bit of the number.
DEVICE uint4 noise(uint64_t number)
{
    auto next = [&] {
        number = (number ^ number >> 29) * 0x9e3779b97f4a7c15 + 1;
        return uint32_t(number >> 32);
    };
    next();
    return {next(), next(), next(), next()};
}

// A block fills a mebibyte.
__global__ void fill_with_noise(uint4 *chunk, uint64_t first_mib)
{
    for (uint32_t part = threadIdx.x; part < parts_per_mib; part += blockDim.x)
        chunk[size_t(blockIdx.x) * parts_per_mib + part] =
            noise((first_mib + blockIdx.x) * parts_per_mib + part);
}

struct WholeDag {
    static constexpr int blocks = blocks_per_sm;

    const uint4 *parts;

    DEVICE const uint4 *operator()(uint32_t page) const { return parts + size_t(page) * page_parts; }
};

struct ChunkedDag {
    static constexpr int blocks = 0; // no bound: its addresses take more registers

    const uint4 *const *chunks;
    Divisor chunk_pages;

    DEVICE const uint4 *operator()(uint32_t page) const
    {
        return WholeDag{chunks[chunk_pages.quotient(page)]}(chunk_pages.remainder(page));
    }
};

// Nobody reads the hits. They keep the compiler from dropping the walk.
template <class Dag>
__global__ void __launch_bounds__(threads, Dag::blocks)
    walk_noise(uint64_t first, Dag dag, Divisor pages, Hits hits)
{
    __shared__ Items seeds;
    uint32_t steps = blockIdx.x * threads + threadIdx.x;
    seeds.put_own(gather<Item>([&](int part) { return noise(~((first + steps) * item_parts + part)); }));
    hits.consider(0, walk(seeds, pages, dag).words[0]);
}

// The first launch warms the card and is not timed.
template <class Dag>
double time_walks(Card &card, Dag dag, uint32_t pages, uint32_t count)
{
    using Clock = std::chrono::steady_clock;
    constexpr int timed = 4;
    search none_wanted = {};
    none_wanted.count = count;
    Hits hits(card, none_wanted);
    Clock::time_point start;
    for (uint64_t launch = 0; launch <= timed; launch++) {
        card.launch(walk_noise<Dag>, count / threads, threads, 0, launch * count, dag, Divisor(pages), hits);
        if (launch == 0) {
            card.finish();
            start = Clock::now();
        }
    }
    card.finish();
    return double(timed) * count / std::chrono::duration<double>(Clock::now() - start).count();
}

bool room(const solver_setup *setup, size_t *bytes, error *error)
{
    Card card;
    bool opened = card.open(*setup, 1, error);
    *bytes = card.memory_available();
    return opened;
}

bool measure(const solver_setup *setup, size_t dag_mib, size_t chunk_mib, double *rate, error *error)
{
    Card card;
    if (!card.open(*setup, 1, error))
        return false;
    std::vector<uint4 *> chunks;
    for (size_t first = 0; first < dag_mib; first += chunk_mib) {
        size_t mib = std::min(chunk_mib, dag_mib - first);
        uint4 *chunk;
        if (!card.allocate([&](Arena &arena) { chunk = arena.take<uint4>(mib * parts_per_mib); }, error))
            return false;
        card.launch(fill_with_noise, unsigned(mib), 256, 0, chunk, uint64_t(first));
        chunks.push_back(chunk);
    }

    uint32_t pages = uint32_t(dag_mib * pages_per_mib);
    uint32_t count = setup->device->multiprocessors * nonces_per_multiprocessor;
    if (chunks.size() == 1) {
        *rate = time_walks(card, WholeDag{chunks[0]}, pages, count);
    } else {
        const uint4 **table;
        if (!card.allocate([&](Arena &arena) { table = arena.take<const uint4 *>(chunks.size()); }, error))
            return false;
        card.copy(table, chunks.data(), chunks.size() * sizeof *table);
        *rate = time_walks(card, ChunkedDag{table, uint32_t(chunk_mib * pages_per_mib)}, pages, count);
    }
    return card.healthy(error);
}

} // namespace

HOST_CONST struct dag_trial cuda_dag_trial = {room, measure};
