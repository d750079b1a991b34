#include "gpu/known_answer.h"

#include <inttypes.h>
#include <stdio.h>

#include "gpu/base/bytes.h"

struct search known_search(const struct algo *algo)
{
    const struct known_answer *known = &algo->known_answer;
    struct job *job = job_create(algo);
    for (size_t i = 0; algo->protocol != PROTOCOL_NONE && i < algo->header_size; i++)
        job->puzzle.header[i] = (uint8_t)i;
    if (algo->protocol == PROTOCOL_ZCASH && !algo->personal)
        memcpy(job->puzzle.personal, "ZcashPoW", PERSONAL_SIZE);
    puzzle_set_height(&job->puzzle, known->height, &(struct error){0});

    struct search search = {.count = known->nonces, .target = target_from_work(1)};
    store_be64(search.target.bytes, UINT64_MAX >> known->zero_bits);
    job_puzzle_at(job, (struct nonce_position){.position = known->position}, &search.puzzle);
    job_release(job);
    return search;
}

static void add_to_digest(void *digest, const struct proof *proof, const struct hash256 *hash)
{
    (void)proof;
    *(uint64_t *)digest ^= load_be64(hash->bytes + 24);
}

static bool run_behind_another(struct searcher *searcher, const struct search *search, uint64_t *digest,
                               struct check_result *checked, struct error *error)
{
    struct task wanted = {.search = *search}, other = wanted;
    other.search.puzzle.header[0]++;
    if (!searcher_queue(searcher, &other, error) || !searcher_queue(searcher, &wanted, error) ||
        !searcher_collect(searcher, error))
        return false;
    if (!searcher_collect(searcher, error))
        return false;
    *checked = searcher_check(searcher, add_to_digest, digest);
    return true;
}

static bool compare(const struct algo *algo, const struct check_result *checked, uint64_t digest,
                    struct answer *answer, struct error *error)
{
    const struct known_answer *known = &algo->known_answer;
    bool is_hash_search = algo_is_hash_search(algo);
    snprintf(answer->text, sizeof answer->text, "%u of %u %s", checked->valid, known->count,
             is_hash_search ? "hits" : "solutions");
    answer->is_whole = checked->valid == known->count;
    if (checked->invalid)
        return fail_as(error, ERROR_WRONG_RESULT, "%s and %u invalid (%s)", answer->text, checked->invalid,
                       checked->flaw);
    if (checked->valid < (is_hash_search ? known->count : (known->count + 1) / 2))
        return fail_as(error, ERROR_WRONG_RESULT, "%s", answer->text);
    if (checked->valid > known->count || (answer->is_whole && digest != known->digest))
        return fail_as(error, ERROR_WRONG_RESULT, "%s, but another set, with digest %016" PRIx64,
                       answer->text, digest);
    return true;
}

bool known_answer_test(struct searcher *searcher, struct answer *answer, struct error *error)
{
    const struct algo *algo = searcher->setup.algo;
    struct search search = known_search(algo);
    struct check_result checked;
    uint64_t digest = 0;
    if (!searcher_run(searcher, &search, add_to_digest, &digest, &checked, error) ||
        !compare(algo, &checked, digest, answer, error))
        return false;
    if (!answer->is_whole || !searcher->solver->overlaps)
        return true;
    // Such a solver runs other code for a search that follows another.
    digest = 0;
    return run_behind_another(searcher, &search, &digest, &checked, error) &&
           compare(algo, &checked, digest, answer, error);
}
