#include "tests/gpu/fixtures.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/host/solvers.h"
#include "tests/suite.h"

bool proof_from_hex(struct proof *proof, const char *algo, const char *personal, const char *header,
                    const char *nonce, const char *solution)
{
    const struct algo *found = algo_find(algo);
    ck_assert_ptr_nonnull(found);
    *proof = (struct proof){.puzzle = puzzle_blank(found)};
    struct puzzle *puzzle = &proof->puzzle;
    if (personal)
        snprintf(puzzle->personal, sizeof puzzle->personal, "%s", personal);
    return hex_decode(header, puzzle->header, HEADER_MAX, &puzzle->header_size) &&
           hex_decode_exactly(nonce, puzzle->nonce, found->nonce_size) &&
           (!solution || hex_decode_exactly(solution, proof->solution, found->solution_size));
}

struct puzzle counting_puzzle(const char *algo)
{
    struct puzzle puzzle = puzzle_blank(algo_find(algo));
    for (size_t at = 0; at < puzzle.header_size; at++)
        puzzle.header[at] = (uint8_t)at;
    if (puzzle.algo->protocol == PROTOCOL_ZCASH && !puzzle.algo->personal)
        memcpy(puzzle.personal, "ZcashPoW", sizeof puzzle.personal);
    return puzzle;
}

void draw_bytes(uint64_t *seed, uint8_t *bytes, size_t size)
{
    while (size--)
        *bytes++ = (uint8_t)draw(seed);
}

const char *hex_of(const void *bytes, size_t size)
{
    static char text[HEX_SIZE(SOLUTION_MAX)];
    ck_assert_uint_le(size, SOLUTION_MAX);
    return hex_encode(text, bytes, size);
}

struct hash256 hash_from_hex(const char *text)
{
    struct hash256 hash;
    ck_assert(hex_decode_exactly(text, hash.bytes, sizeof hash.bytes));
    return hash;
}

static bool count_down(void *rig)
{
    return ((struct host_rig *)rig)->checks_before_cancel-- <= 0;
}

void host_rig_prepare(struct host_rig *rig, const struct algo *algo, unsigned threads)
{
    static const struct solver_kind kinds[] = {HOST_SOLVERS(HOST_SOLVER_KIND)};
    *rig = (struct host_rig){
        .device = {.threads = threads},
        .setup = {.algo = algo, .device = &rig->device, .cancelled = count_down, .context = rig},
        .checks_before_cancel = LONG_MAX,
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (is_one_of(algo->name, kinds[i].algos))
            rig->ops = kinds[i].ops;
    ck_assert_msg(rig->ops, "%s has no host solver", algo->name);
}

void host_rig_start(struct host_rig *rig, const struct algo *algo, unsigned threads)
{
    struct error error;
    host_rig_prepare(rig, algo, threads);
    rig->solver = rig->ops->create(&rig->setup, &error);
    ck_assert_msg(rig->solver, "%s", error.text);
}

struct candidates host_rig_search(struct host_rig *rig, const struct search *search)
{
    struct error error;
    struct candidates candidates;
    ck_assert(rig->ops->queue(rig->solver, search, &error));
    ck_assert(rig->ops->collect(rig->solver, &candidates, &error));
    return candidates;
}

void host_rig_stop(struct host_rig *rig)
{
    rig->ops->destroy(rig->solver);
}

char *host_rig_solve(struct host_rig *rig, const struct puzzle *puzzle)
{
    const struct algo *algo = puzzle->algo;
    struct candidates candidates = host_rig_search(rig, &(struct search){.puzzle = *puzzle, .count = 1});
    ck_assert(!candidates.lost && !candidates.cut_short);
    char *texts[HITS_MAX];
    for (size_t i = 0; i < candidates.count; i++) {
        struct proof proof = {.puzzle = *puzzle};
        struct hash256 hash;
        uint32_t words[CANDIDATE_WORDS_MAX];
        memcpy(words, candidates.words + i * algo->candidate_words, algo->candidate_words * sizeof *words);
        algo->encode(words, &proof);
        ck_assert_str_eq(flaw_text(algo->verify(&proof, &hash)), "valid");
        texts[i] = must(strdup(hex_of(proof.solution, algo->solution_size)));
    }
    return join_sorted(texts, candidates.count);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *join_sorted(char **texts, size_t count)
{
    char *joined;
    size_t size;
    FILE *stream = must(open_memstream(&joined, &size));
    qsort(texts, count, sizeof *texts, compare_texts);
    for (size_t i = 0; i < count; i++) {
        fprintf(stream, "%s ", texts[i]);
        free(texts[i]);
    }
    fclose(stream);
    return joined;
}
