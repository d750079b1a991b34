// Ethash and Etchash: the DAG, built on the card from the host's cache, and the search.
#include <algorithm>
#include <cstring>

#include "gpu/kernels/hashimoto.cuh"
#include "gpu/kernels/hits.cuh"
#include "gpu/kernels/keccak.cuh"

namespace
{

using namespace hashimoto;

constexpr uint32_t parents = 256;

// Four lanes share each item, as eight share a page in the search.
__global__ void __launch_bounds__(threads)
    build_items(const uint4 *cache, Divisor cache_items, uint4 *dag, uint32_t first, uint32_t end)
{
    __shared__ Items items;
    uint32_t index = first + blockIdx.x * threads + threadIdx.x, part = threadIdx.x % item_parts;
    Item own = gather<Item>([&](int i) { return cache[cache_items.remainder(index) * item_parts + i]; });
    own.words[0] ^= index;
    items.put_own(keccak::hash<16>(own));

    uint4 mix[item_parts];
#pragma unroll
    for (int i = 0; i < item_parts; i++)
        mix[i] = items.parts[threadIdx.x - part + i][part];
#pragma unroll 1
    for (uint32_t parent = 0; parent < parents; parent += 4) {
#pragma unroll
        for (int word = 0; word < 4; word++) {
#pragma unroll
            for (int i = 0; i < item_parts; i++) {
                uint32_t chosen =
                    cache_items.remainder(fnv((index - part + i) ^ (parent + word), word_of(mix[i], word)));
                mix[i] =
                    fnv(mix[i],
                        vendor::read_only(
                            &cache[vendor::from_lane(chosen, parent / 4, item_parts) * item_parts + part]));
            }
        }
    }
#pragma unroll
    for (int i = 0; i < item_parts; i++)
        items.parts[threadIdx.x - part + i][part] = mix[i];

    own = keccak::hash<16>(items.own());
#pragma unroll
    for (int i = 0; i < item_parts; i++)
        if (index < end)
            dag[size_t(index) * item_parts + i] = part_of(own, i);
}

// `message` is the header and the first nonce.
__global__ void __launch_bounds__(threads, blocks_per_sm)
    search_ethash(Bits<10> message, const uint4 *dag, Divisor pages, Hits hits)
{
    __shared__ Items seeds;
    uint32_t steps = blockIdx.x * threads + threadIdx.x;
    message.words[8] += steps;
    seeds.put_own(keccak::hash<16>(message));
    Bits<8> mix_hash = walk(seeds, pages, [&](uint32_t page) { return dag + size_t(page) * page_parts; });

    Bits<24> last = {};
    last.copy(0, 512, seeds.own(), 0);
    last.copy(512, 256, mix_hash, 0);
    hits.consider(steps, swap_bytes(keccak::hash<8>(last).words[0]));
}

const ethash_cache &cache_of(const solver_setup &setup)
{
    return *static_cast<const ethash_cache *>(setup.dataset->content);
}

struct Ethash : CardSolver {
    uint4 *cache, *dag;
    uint32_t pages;

    bool create(const solver_setup &setup, error *error)
    {
        batch = setup.device->multiprocessors * nonces_per_multiprocessor;
        const ethash_cache &host_cache = cache_of(setup);
        pages = host_cache.pages;
        auto lay_out = [&](Arena &arena) {
            dag = arena.take<uint4>(size_t(pages) * page_parts);
            cache = arena.take<uint4>(size_t(cache_of(setup).count) * item_parts);
        };
        return card.open(setup, HITS_MAX, error) && card.allocate(lay_out, error) && build(setup, error) &&
               check(host_cache, error);
    }

    // In short launches, so that a stop need not wait for the whole.
    bool build(const solver_setup &setup, error *error)
    {
        constexpr uint32_t items_per_launch = 1 << 20, reports = 4;
        card.copy(cache, cache_of(setup).items, cache_of(setup).count * sizeof(ethash_item));
        uint32_t items = 2 * pages, reported = 0;
        for (uint32_t first = 0, end; first < items; first = end) {
            end = std::min(items, first + items_per_launch);
            card.launch(build_items, blocks_for(end - first, threads), threads, 0, cache,
                        Divisor(cache_of(setup).count), dag, first, end);
            card.finish();
            if (!card.healthy(error))
                return false;
            if (setup.cancelled && setup.cancelled(setup.context))
                return fail_as(error, ERROR_CANCELLED, "cancelled");
            if (uint64_t(end) * reports / items > reported) {
                char line[80];
                snprintf(line, sizeof line, "DAG of epoch %u, %u MiB: %u%% built", setup.dataset->epoch,
                         pages / (MIB / ETHASH_PAGE_BYTES), ++reported * 100 / reports);
                setup.say(setup.context, line);
            }
        }
        return true;
    }

    // Samples the DAG evenly, and on both sides of each power of two, where a narrow offset would wrap.
    bool check(const ethash_cache &host_cache, error *error)
    {
        constexpr uint32_t spread = 255;
        uint32_t last = 2 * pages - 1;
        bool right = true;
        for (uint64_t i = 0; right && i <= spread; i++)
            right = check_item(host_cache, uint32_t(last * i / spread), error);
        for (uint32_t power = 1; right && power <= last; power *= 2)
            right = check_item(host_cache, power - 1, error) && check_item(host_cache, power, error);
        return right;
    }

    bool check_item(const ethash_cache &host_cache, uint32_t index, error *error)
    {
        ethash_item built, expected;
        ethash_dag_items(&host_cache, index, 1, &expected);
        card.copy(&built, dag + size_t(index) * item_parts, sizeof built);
        return card.healthy(error) &&
               (memcmp(&built, &expected, sizeof built) == 0 ||
                fail_as(error, ERROR_WRONG_RESULT,
                        "found item %u of the DAG wrong; the card must compute it as the "
                        "host does: lower its memory overclock",
                        index));
    }

    void queue(const search &search)
    {
        Bits<10> message;
        memcpy(message.words, search.puzzle.header, 32);
        message.words[8] = load_be32(search.puzzle.nonce + 4);
        message.words[9] = load_be32(search.puzzle.nonce);
        card.launch(search_ethash, blocks_for(search.count, threads), threads, 0, message, dag,
                    Divisor(pages), Hits(card, search));
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_ethash = solver_ops_of<Ethash>;
