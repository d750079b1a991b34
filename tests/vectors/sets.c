// The host solvers against whole solution sets. Most take many seconds a nonce: unless ADIT_ALL_SETS is set,
// each solver gets only one of those.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "gpu/pow/bitcoin.h"
#include "tests/vectors/vectors.h"

static char *expected_solutions(const json_t *entry)
{
    const json_t *solutions = json_object_get(entry, "solutions"), *pairs = json_object_get(entry, "pairs");
    char *texts[HITS_MAX];
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(solutions); i++)
        texts[count++] = must(strdup(json_string_value(json_array_get(solutions, i))));
    for (size_t i = 0; i < 2 * json_array_size(pairs); i++) {
        uint32_t pair[2];
        for (size_t side = 0; side < 2; side++)
            pair[side ^ i % 2] =
                (uint32_t)json_integer_value(json_array_get(json_array_get(pairs, i / 2), side));
        texts[count++] = must(strdup(hex_of(pair, sizeof pair)));
    }
    return join_sorted(texts, count);
}

static bool is_left_out(const json_t *entry, const struct algo *algo)
{
    static char solved[256];
    const char *extra_nonce = text_at(entry, "extra_nonce");
    if (extra_nonce && strcmp(extra_nonce, "00000000") != 0) // solvers search with zero alone
        return true;
    if (getenv("ADIT_ALL_SETS") || algo->rough_rate.cpu > 1)
        return false;
    // BeamHash II has every feature of the Wagner solver: summed leaves and blank bits.
    if (!is_one_of(algo->name, "beamhash3 beamhash2 momentum") || is_one_of(algo->name, solved))
        return true;
    snprintf(solved + strlen(solved), sizeof solved - strlen(solved), "%s ", algo->name);
    return false;
}

static void check_set(const json_t *entry)
{
    struct proof proof;
    ck_assert(proof_from_vector(&proof, entry));
    const struct algo *algo = proof.puzzle.algo;
    if (is_left_out(entry, algo))
        return;
    struct host_rig rig;
    clock_t start = clock();
    host_rig_start(&rig, algo, 2);
    char *found = host_rig_solve(&rig, &proof.puzzle), *expected = expected_solutions(entry);
    ck_assert_msg(strcmp(found, expected) == 0, "%s, nonce %s: %zu digits of solutions, not %zu", algo->name,
                  text_at(entry, "nonce"), strlen(found), strlen(expected));
    if (algo->rough_rate.cpu <= 1)
        fprintf(stderr, "%s: a whole set in %.1f s of CPU time and %zu MiB\n", algo->name,
                (double)(clock() - start) / CLOCKS_PER_SEC, rig.solver->memory_bytes / MIB);
    host_rig_stop(&rig);
    free(found);
    free(expected);
}

VECTOR_TEST(beam_sets, "beam", "solution_sets", check_set)
VECTOR_TEST(equihash_sets, "equihash", "solver_sets", check_set)
VECTOR_TEST(momentum_sets, "bitcoin", "momentum_sets", check_set)

SUITE("sets", beam_sets, equihash_sets, momentum_sets)
