// The DAG of Ethash and of KawPow's family, which the card builds from the host's cache.
#pragma once

#include <cstring>

#include "gpu/kernels/hashimoto.cuh"
#include "gpu/kernels/keccak.cuh"
#include "gpu/runtime/card.cuh"

namespace hashimoto
{

// Computes the items from `first` up to `end`. Four lanes share each item, so that they read each parent from
// the cache in one request, and they advance their four items in turn.
static __global__ void __launch_bounds__(threads)
    build_items(const uint4 *cache, Divisor cache_items, uint32_t parents, uint4 *dag, uint32_t first,
                uint32_t end)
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

class Dag
{
public:
    uint4 *parts = nullptr;
    uint32_t pages = 0;

    bool create(Card &card, const dataset &dataset, error *error)
    {
        const auto &host_cache = *static_cast<const ethash_cache *>(dataset.content);
        pages = host_cache.pages;
        auto lay_out = [&](Arena &arena) {
            parts = arena.take<uint4>(size_t(pages) * page_parts);
            cache = arena.take<uint4>(size_t(host_cache.count) * item_parts);
        };
        return card.allocate(lay_out, error) && build(card, host_cache, dataset.epoch, error) &&
               check(card, host_cache, error);
    }

private:
    uint4 *cache = nullptr;

    // It builds in short launches, so that a stop need not wait for the whole DAG.
    bool build(Card &card, const ethash_cache &host_cache, unsigned epoch, error *error)
    {
        constexpr uint32_t items_per_launch = 1 << 20, reports = 4;
        card.copy(cache, host_cache.items, host_cache.count * sizeof(ethash_item));
        uint32_t items = 2 * pages, reported = 0;
        for (uint32_t first = 0, end; first < items; first = end) {
            end = std::min(items, first + items_per_launch);
            card.launch(build_items, blocks_for(end - first, threads), threads, 0, cache,
                        Divisor(host_cache.count), host_cache.parents, parts, first, end);
            if (!card.keep_going(error))
                return false;
            if (uint64_t(end) * reports / items > reported)
                card.say("DAG of epoch %u, %u MiB: %u%% built", epoch, pages / (MIB / ETHASH_PAGE_BYTES),
                         ++reported * 100 / reports);
        }
        return true;
    }

    // Compares some items with the host's: evenly spread ones, and those on both sides of each power of two,
    // where an offset with too few bits would wrap round.
    bool check(Card &card, const ethash_cache &host_cache, error *error) const
    {
        constexpr uint32_t spread = 255;
        uint32_t last = 2 * pages - 1;
        bool right = true;
        for (uint64_t i = 0; right && i <= spread; i++)
            right = check_item(card, host_cache, uint32_t(last * i / spread), error);
        for (uint32_t power = 1; right && power && power <= last; power *= 2)
            right =
                check_item(card, host_cache, power - 1, error) && check_item(card, host_cache, power, error);
        return right;
    }

    bool check_item(Card &card, const ethash_cache &host_cache, uint32_t index, error *error) const
    {
        ethash_item built, expected;
        ethash_dag_items(&host_cache, index, 1, &expected);
        card.copy(&built, parts + size_t(index) * item_parts, sizeof built);
        return card.healthy(error) &&
               (memcmp(&built, &expected, sizeof built) == 0 ||
                fail_as(error, ERROR_WRONG_RESULT,
                        "found item %u of the DAG wrong; the card must compute it as the "
                        "host does: lower its memory overclock",
                        index));
    }
};

} // namespace hashimoto
