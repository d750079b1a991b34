#include "daemon/known_answers.h"

#include <inttypes.h>

#include "gpu/base/bytes.h"

// The header is the bytes 0, 1, 2 and so on, and the personalisation is ZcashPoW where none is customary.
// SHAllenge has its blank header. The host solvers found these sets, and separate verifiers confirmed them.
static const struct known_answer {
    const char *algo;
    uint64_t position;
    uint32_t nonces;
    unsigned zero_bits; // that a hit's hash starts with
    unsigned count;
    uint64_t digest; // the XOR of the hashes' last 8 bytes
} answers[] = {
    {"beamhash3", 0, 1, 0, 3, 0x0290c49cfa19083d},
    {"beamhash2", 0, 1, 0, 2, 0x9ae3eb2bc8a05e87},
    {"beamhash1", 0, 1, 0, 3, 0x5486f64b494febde},
    {"equihash144_5", 1, 1, 0, 3, 0xa4219186a2a372ce},
    {"equihash192_7", 6, 1, 0, 2, 0x2915fa499f922185},
    {"equihash200_9", 1, 1, 0, 5, 0x2dbdfec96cfb6717},
    {"equihash125_4", 0, 1, 0, 2, 0xb287ec1da3fc79fd},
    {"equihash96_5", 1, 1, 0, 3, 0x959bee275221bc0b},
    {"equihash48_5", 11, 1, 0, 2, 0xdfb11df21264c253},
    {"momentum", 0, 1, 0, 2, 0x227abd190b7f94d3},
    {"sha256d", 0x89abcdef, 200003, 13, 25, 0x96225b9990d71f88},
    {"scrypt", 0x89abcdef, 601, 5, 28, 0xfb43525cfe8e55b2},
    {"ethash", 0x0123456789abcdef, 101, 3, 12, 0x95d4f2e222fcfecb},
    {"etchash", 0xfedcba9876543210, 101, 3, 6, 0xaa72fe68f52edbc5},
    {"shallenge", 0x0123456789abcdef, 300007, 14, 16, 0xec5c63bb67229a15},
};

static const struct known_answer *find_answer(const struct algo *algo)
{
    const struct known_answer *found = NULL;
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (algo_find(answers[i].algo) == algo)
            found = &answers[i];
    return must((void *)found);
}

struct search known_search(const struct algo *algo)
{
    const struct known_answer *answer = find_answer(algo);
    struct job *job = job_create(algo);
    for (size_t i = 0; algo->protocol != PROTOCOL_NONE && i < algo->header_size; i++)
        job->puzzle.header[i] = (uint8_t)i;
    if (algo->protocol == PROTOCOL_ZCASH && !algo->personal)
        memcpy(job->puzzle.personal, "ZcashPoW", PERSONAL_SIZE);

    struct search search = {.count = answer->nonces, .target = target_from_work(1)};
    store_be64(search.target.bytes, UINT64_MAX >> answer->zero_bits);
    job_puzzle_at(job, (struct spot){.position = answer->position}, &search.puzzle);
    job_release(job);
    return search;
}

static void add_to_digest(void *digest, const struct proof *proof, const struct hash256 *hash)
{
    (void)proof;
    *(uint64_t *)digest ^= load_be64(hash->bytes + 24);
}

static bool run_behind_another(struct searcher *searcher, const struct search *search, uint64_t *digest,
                               struct yield *yield, struct error *error)
{
    struct task wanted = {.search = *search}, other = wanted;
    other.search.puzzle.header[0]++;
    if (!searcher_queue(searcher, &other, error) || !searcher_queue(searcher, &wanted, error) ||
        !searcher_collect(searcher, error))
        return false;
    if (!searcher_collect(searcher, error))
        return false;
    *yield = searcher_check(searcher, add_to_digest, digest);
    return true;
}

static enum answer ask(struct searcher *searcher, bool behind_another, struct error *account)
{
    const struct algo *algo = searcher->setup.algo;
    const struct known_answer *answer = find_answer(algo);
    struct search search = known_search(algo);
    uint64_t digest = 0;
    struct yield yield;
    if (behind_another ? !run_behind_another(searcher, &search, &digest, &yield, account)
                       : !searcher_run(searcher, &search, add_to_digest, &digest, &yield, account))
        return ANSWER_FAULT;

    fail(account, "%u of %u %s", yield.valid, answer->count,
         algo_is_hash_search(algo) ? "hits" : "solutions");
    if (yield.invalid) {
        fail(account, "%s and %u invalid (%s)", account->text, yield.invalid, yield.flaw);
        return ANSWER_WRONG;
    }
    if (yield.valid < answer->count)
        return !algo_is_hash_search(algo) && 2 * yield.valid >= answer->count ? ANSWER_PARTIAL : ANSWER_WRONG;
    if (yield.valid == answer->count && digest == answer->digest)
        return ANSWER_WHOLE;
    fail(account, "%s, but another set, with digest %016" PRIx64, account->text, digest);
    return ANSWER_WRONG;
}

enum answer known_answer_test(struct searcher *searcher, struct error *account)
{
    enum answer alone = ask(searcher, false, account);
    return alone == ANSWER_WHOLE && searcher->solver->overlaps ? ask(searcher, true, account) : alone;
}
