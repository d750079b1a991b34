// KawPow's interpreter, on a DAG of a quarter of a mebibyte.
#include "gpu/kernels/solvers.h"
#include "tests/kernels/against_host.h"

extern "C" {
#include "gpu/pow/kawpow_program.h"
}

namespace
{

constexpr uint32_t cache_items = 251, table_items = KAWPOW_TABLE_WORDS * 4 / sizeof(ethash_item);

// Few parents keep the DAG's build short.
const dataset *small_dataset(const algo *algo)
{
    alignas(ethash_cache) static uint8_t
        content[sizeof(ethash_cache) + (cache_items + table_items) * sizeof(ethash_item)];
    uint64_t seed = 1;
    for (uint8_t &byte : content)
        byte = uint8_t(draw(&seed));
    auto *cache = reinterpret_cast<ethash_cache *>(content);
    cache->pages = 2039, cache->parents = 8, cache->count = cache_items;
    ethash_dag_items(cache, 0, table_items, cache->items + cache_items);
    static dataset made;
    made = {algo, 0, content, sizeof content, -1};
    return &made;
}

// With a hit in every two, a wrong hash cannot give the host's hits by chance.
void compare(const char *name, std::initializer_list<uint64_t> heights)
{
    puzzle puzzle = puzzle_blank(algo_find(name));
    puzzle.dataset = small_dataset(puzzle.algo);
    store_be64(puzzle.nonce, 0x0123456789abcdef);
    std::vector<search> searches = numbered_searches(puzzle, unsigned(heights.size()), 71, 2);
    for (size_t i = 0; i < heights.size(); i++)
        searches[i].puzzle.height = heights.begin()[i];
    ck_assert_uint_ge(compare_with_host(cuda_kawpow, host_kawpow, searches), 20 * heights.size());
}

} // namespace

START_TEST(kawpow_follows_the_height_forwards_and_back)
{
    compare("kawpow", {4700000, 4700001, 17});
}
END_TEST

START_TEST(firopow_has_its_own_padding)
{
    compare("firopow", {1319805});
}
END_TEST

START_TEST(meowpow_has_half_the_registers)
{
    compare("meowpow", {2250000, 2250006});
}
END_TEST

SUITE("kawpow", kawpow_follows_the_height_forwards_and_back, firopow_has_its_own_padding,
      meowpow_has_half_the_registers)
