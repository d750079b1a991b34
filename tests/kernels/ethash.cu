// Ethash's kernels on a DAG of half a mebibyte.
#include "gpu/kernels/solvers.h"
#include "tests/kernels/against_host.h"

START_TEST(a_small_dag_gives_the_hosts_hits)
{
    constexpr uint32_t items = 251;
    alignas(ethash_cache) static uint8_t content[sizeof(ethash_cache) + items * sizeof(ethash_item)];
    uint64_t seed = 1;
    for (uint8_t &byte : content)
        byte = uint8_t(draw(&seed));
    auto *cache = reinterpret_cast<ethash_cache *>(content);
    cache->pages = 4093, cache->parents = 256, cache->count = items;

    puzzle puzzle = puzzle_blank(algo_find("ethash"));
    dataset dataset = {puzzle.algo, 0, content, sizeof content, -1};
    puzzle.dataset = &dataset;
    ck_assert_uint_ge(compare_with_host(cuda_ethash, host_ethash, numbered_searches(puzzle, 2, 301, 8)), 40);
}
END_TEST

SUITE("ethash", a_small_dag_gives_the_hosts_hits)
