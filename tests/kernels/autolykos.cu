// Autolykos2's kernels and its solver's care of the tables, which have only a few hundred rows here.
#include <string>

#include "gpu/kernels/solvers.h"
#include "tests/kernels/against_host.h"

extern "C" {
#include "gpu/pow/autolykos.h"
}

namespace
{

constexpr uint64_t first_growth = 614400;

const algo *with_rows(uint32_t first_rows)
{
    static autolykos_rules rules;
    static algo small = *algo_find("autolykos2");
    rules.first_rows = first_rows;
    small.parameters = &rules;
    return &small;
}

// One solver, with what it has said and how often it has asked whether to stop.
struct Miner {
    device card = emulated_card();
    solver_setup setup;
    struct solver *solver;
    struct error error;
    std::string said;
    unsigned asked = 0;
    bool is_cancelled = false;

    Miner(const algo *algo, size_t memory_limit) : setup(quiet_setup(algo, &card))
    {
        setup.memory_limit = memory_limit;
        setup.context = this;
        setup.say = [](void *self, const char *text) { static_cast<Miner *>(self)->said = text; };
        setup.cancelled = [](void *self) {
            static_cast<Miner *>(self)->asked++;
            return static_cast<Miner *>(self)->is_cancelled;
        };
        solver = cuda_autolykos.create(&setup, &error);
        ck_assert_msg(solver, "%s", error.text);
    }

    ~Miner() { cuda_autolykos.destroy(solver); }

    bool try_retarget(uint64_t height)
    {
        said.clear();
        asked = 0;
        return cuda_autolykos.retarget(solver, height, &error);
    }

    void retarget(uint64_t height) { ck_assert_msg(try_retarget(height), "%s", error.text); }

    // Every hit must be true, and about as many as expected must come.
    void search_at(uint64_t height, uint32_t nonces)
    {
        search search = numbered_searches(puzzle_blank(setup.algo), 1, nonces, nonces / 32)[0];
        search.puzzle.height = height;
        candidates found;
        ck_assert(cuda_autolykos.queue(solver, &search, &error) &&
                  cuda_autolykos.collect(solver, &found, &error));
        ck_assert_uint_ge(found.count, 16);
        for (unsigned i = 0; i < found.count; i++) {
            puzzle tried = search.puzzle;
            hash256 hash;
            advance_be64(&tried, found.words[i]);
            autolykos_hash(&tried, &hash);
            ck_assert_uint_le(load_be32(hash.bytes), load_be32(search.target.bytes));
        }
    }

    bool has_said(const char *words) const { return said.find(words) != std::string::npos; }
};

} // namespace

START_TEST(the_hits_are_the_hosts_at_each_height_and_size)
{
    puzzle puzzle = puzzle_blank(with_rows(301));
    store_be64(puzzle.nonce, 0x0123456789abcdef);
    std::vector<search> searches = numbered_searches(puzzle, 4, 131, 4);
    const uint64_t heights[] = {first_growth - 1, first_growth, first_growth - 2, 1945600};
    for (size_t i = 0; i < searches.size(); i++)
        searches[i].puzzle.height = heights[i];
    ck_assert_uint_ge(compare_with_host(cuda_autolykos, host_autolykos, searches), 90);
}
END_TEST

START_TEST(searches_build_the_next_table_where_two_fit)
{
    Miner miner(with_rows(301), 0);
    miner.retarget(first_growth - 1);
    ck_assert(miner.has_said("built in"));
    miner.search_at(first_growth - 1, 12300);
    miner.retarget(first_growth);
    ck_assert_uint_eq(miner.asked, 0);

    // A block that comes early finds a part of its table, and the rest is built at once.
    miner.search_at(first_growth, 4100);
    miner.retarget(first_growth + 1);
    ck_assert(miner.has_said("finished in"));
    miner.search_at(first_growth + 1, 128);
}
END_TEST

START_TEST(one_table_is_rebuilt_in_place_until_it_outgrows_the_card)
{
    constexpr size_t table_bytes = 512 * AUTOLYKOS_ROW_BYTES;
    Miner miner(with_rows(512), table_bytes);
    for (uint64_t height : {first_growth - 2, first_growth - 1}) {
        miner.retarget(height);
        ck_assert(miner.has_said("built in"));
        ck_assert_uint_eq(miner.solver->memory_bytes, table_bytes);
        miner.search_at(height, 2100);
    }
    ck_assert(!miner.try_retarget(first_growth));
    ck_assert_int_eq(miner.error.kind, ERROR_NO_ROOM);
    ck_assert_uint_eq(miner.asked, 0);
}
END_TEST

START_TEST(the_second_table_gives_way_when_the_first_grows)
{
    Miner miner(with_rows(512), 2 * 512 * AUTOLYKOS_ROW_BYTES);
    miner.retarget(first_growth - 2);
    ck_assert_uint_eq(miner.solver->memory_bytes, miner.setup.memory_limit);
    miner.retarget(first_growth + 5);
    ck_assert_uint_lt(miner.solver->memory_bytes, miner.setup.memory_limit);
    miner.search_at(first_growth + 5, 128);
}
END_TEST

START_TEST(a_newer_block_abandons_a_build)
{
    Miner miner(with_rows(301), 0);
    miner.is_cancelled = true;
    ck_assert(!miner.try_retarget(1000));
    ck_assert_int_eq(miner.error.kind, ERROR_CANCELLED);
    miner.is_cancelled = false;
    miner.retarget(1001);
    miner.search_at(1001, 128);
}
END_TEST

SUITE("autolykos", the_hits_are_the_hosts_at_each_height_and_size,
      searches_build_the_next_table_where_two_fit, one_table_is_rebuilt_in_place_until_it_outgrows_the_card,
      the_second_table_gives_way_when_the_first_grows, a_newer_block_abandons_a_build)
