#include "gpu/pow/algo.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "gpu/base/bytes.h"

// Every algorithm, in the order in which commands list them. NAME stands for `const struct algo algo_NAME`.
// clang-format off
#define ALGOS(ROW) \
    ROW(beamhash3) \
    ROW(beamhash2) \
    ROW(beamhash1) \
    ROW(equihash144_5) \
    ROW(equihash192_7) \
    ROW(equihash200_9) \
    ROW(equihash125_4) \
    ROW(equihash96_5) \
    ROW(equihash48_5) \
    ROW(sha256d) \
    ROW(scrypt) \
    ROW(momentum) \
    ROW(ethash) \
    ROW(etchash) \
    ROW(kawpow) \
    ROW(firopow) \
    ROW(meowpow) \
    ROW(autolykos2) \
    ROW(shallenge)
// clang-format on

#define DECLARE(name) extern const struct algo algo_##name;
#define ADDRESS(name) &algo_##name,
ALGOS(DECLARE)
static const struct algo *const algos[] = {ALGOS(ADDRESS)};

const struct beam_forks beam_mainnet_forks = {321321, 777777};

const struct algo *algo_of_beam(uint64_t height, struct beam_forks forks)
{
    // The third is tried first, because development chains have both forks at one height.
    return height >= forks.third    ? &algo_beamhash3
           : height >= forks.second ? &algo_beamhash2
                                    : &algo_beamhash1;
}

bool is_one_of(const char *word, const char *words)
{
    while (words && *words) {
        size_t length = strcspn(words, " ");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return true;
        words += length + strspn(words + length, " ");
    }
    return false;
}

const struct algo *algo_at(size_t index)
{
    return index < COUNT_OF(algos) ? algos[index] : NULL;
}

const struct algo *algo_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(algos); i++)
        if (is_one_of(name, algos[i]->name) || is_one_of(name, algos[i]->aliases))
            return algos[i];
    return NULL;
}

struct puzzle puzzle_blank(const struct algo *algo)
{
    struct puzzle puzzle = {.algo = algo, .header_size = algo->header_size};
    if (algo->personal)
        snprintf(puzzle.personal, sizeof puzzle.personal, "%s", algo->personal);
    if (algo->complete_blank)
        algo->complete_blank(&puzzle);
    return puzzle;
}

bool puzzle_set_height(struct puzzle *puzzle, uint64_t height, struct error *error)
{
    const struct algo *algo = puzzle->algo;
    if (algo_needs_job(algo) && height > algo->height_max)
        return fail(error, "height %ju is past the last that adit accepts for %s, %ju", (uintmax_t)height,
                    algo->title, (uintmax_t)algo->height_max);
    puzzle->height = height;
    puzzle->epoch = algo->dataset ? algo->dataset->epoch_at(algo, height) : 0;
    return true;
}

uint64_t puzzle_period(const struct puzzle *puzzle)
{
    return puzzle->algo->period_blocks ? puzzle->height / puzzle->algo->period_blocks : 0;
}

bool puzzle_same_preparation(const struct puzzle *a, const struct puzzle *b)
{
    return a->algo == b->algo && a->epoch == b->epoch && puzzle_period(a) == puzzle_period(b);
}

void encode_nonce(uint32_t *steps, struct proof *proof)
{
    proof->puzzle.algo->advance(&proof->puzzle, *steps);
}

void advance_be64(struct puzzle *puzzle, uint64_t steps)
{
    store_be64(puzzle->nonce, load_be64(puzzle->nonce) + steps);
}

const char *flaw_text(enum flaw flaw)
{
    static const char *const texts[] = {
        [FLAW_NONE] = "valid",
        [FLAW_RANGE] = "range: an index is too large",
        [FLAW_REPEAT] = "repeat: an index occurs twice",
        [FLAW_ORDER] = "order: two subtrees are the wrong way round",
        [FLAW_COLLISION] = "collision: two joined nodes differ in the bits that must match",
        [FLAW_REMAINDER] = "remainder: the last bits are not zero",
        [FLAW_MIX] = "mix: the mix hash is not that of this header, nonce and height",
        [FLAW_CHARACTERS] = "characters: " SHALLENGE_RULE,
    };
    return texts[flaw];
}
