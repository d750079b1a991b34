#include "tests/kernels/against_host.h"

#include <algorithm>
#include <set>

#include "tests/emulator/host.cuh"

namespace
{

using Found = std::set<std::vector<uint32_t>>;

Found collect(const solver_ops &ops, solver *solver, const search &search)
{
    const algo *algo = search.puzzle.algo;
    candidates candidates;
    error error;
    ck_assert_msg(ops.collect(solver, &candidates, &error), "%s", error.text);
    ck_assert_uint_eq(candidates.lost, 0);
    Found found;
    for (const uint32_t *next = candidates.words; candidates.count--; next += algo->candidate_words) {
        std::vector<uint32_t> words(next, next + algo->candidate_words);
        proof proof = {search.puzzle, {}};
        hash256 hash;
        algo->encode(words.data(), &proof);
        ck_assert_int_eq(algo->verify(&proof, &hash), FLAW_NONE);
        std::sort(words.begin(), words.end());
        found.insert(words);
    }
    return found;
}

// Makes one solver, and keeps as many searches queued in it as it takes.
std::vector<Found> run(const solver_ops &ops, const device &device, const std::vector<search> &searches)
{
    const puzzle &first = searches[0].puzzle;
    solver_setup setup = quiet_setup(first.algo, &device);
    setup.dataset = first.dataset;
    setup.period = puzzle_period(&first);
    error error;
    solver *solver = ops.create(&setup, &error);
    ck_assert_msg(solver, "%s", error.text);

    auto begins_period = [&](size_t i) {
        return ops.retarget && first.algo->period_blocks &&
               (i == 0 || puzzle_period(&searches[i].puzzle) != puzzle_period(&searches[i - 1].puzzle));
    };
    std::vector<Found> found;
    for (size_t queued = 0; found.size() < searches.size();) {
        size_t in_flight = queued - found.size();
        if (!in_flight && begins_period(queued))
            ck_assert_msg(ops.retarget(solver, puzzle_period(&searches[queued].puzzle), &error), "%s",
                          error.text);
        if (!in_flight ||
            (queued + 1 < searches.size() && in_flight < solver->depth && !begins_period(queued)))
            ck_assert_msg(ops.queue(solver, &searches[queued++], &error), "%s", error.text);
        else
            found.push_back(collect(ops, solver, searches[found.size()]));
    }
    ops.destroy(solver);
    return found;
}

} // namespace

device emulated_card()
{
    device card = {};
    card.is_gpu = true;
    error error;
    ck_assert_msg(vendor::open_card(&card, &error) == GPU_PRESENT, "%s", error.text);
    return card;
}

solver_setup quiet_setup(const algo *algo, const device *device)
{
    solver_setup setup = {};
    setup.algo = algo;
    setup.device = device;
    setup.cancelled = [](void *) { return false; };
    setup.say = [](void *, const char *) {};
    return setup;
}

std::vector<search> numbered_searches(const puzzle &puzzle, unsigned searches, uint32_t nonces,
                                      unsigned one_in)
{
    std::vector<search> all(searches, {puzzle, nonces, target_from_work(one_in)});
    for (unsigned i = 0; i < searches; i++)
        all[i].puzzle.header[0] = uint8_t(i);
    return all;
}

size_t compare_with_host(const solver_ops &on_card, const solver_ops &on_host,
                         const std::vector<search> &searches)
{
    device cpu = {};
    cpu.threads = 1;
    std::vector<Found> expected = run(on_host, cpu, searches),
                       found = run(on_card, emulated_card(), searches);
    size_t total = 0;
    for (size_t i = 0; i < searches.size(); i++) {
        ck_assert_msg(found[i] == expected[i], "search %zu: the card found %zu, and the host %zu or others",
                      i, found[i].size(), expected[i].size());
        total += found[i].size();
    }
    return total;
}
