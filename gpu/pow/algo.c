#include "gpu/pow/algo.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "gpu/base/error.h"
#include "gpu/pow/beamhash3.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/equihash.h"
#include "gpu/pow/ethash.h"
#include "gpu/pow/shallenge.h"

#define BEAM_FORMAT                                                                                          \
    .protocol = PROTOCOL_BEAM, .header_size = 32, .nonce_size = 8, .solution_size = 104,                     \
    .personal = "Beam-PoW", .candidate_words = 32, .rough_rate = {0.2, 100}

#define ZCASH_FORMAT(n_, k_, summed_)                                                                        \
    .protocol = PROTOCOL_ZCASH, .header_size = 108, .nonce_size = 32,                                        \
    .solution_size = (1 << (k_)) * ((n_) / ((k_) + 1) + 1) / 8, .candidate_words = 1 << (k_),                \
    .equihash = {.n = (n_), .k = (k_), .summed = (summed_), .leaf_bits = (n_) / ((k_) + 1) + 1},             \
    .encode = equihash_encode, .verify = equihash_verify

#define BITCOIN_FORMAT .protocol = PROTOCOL_BITCOIN, .header_size = 76, .nonce_size = 4
#define BITCOIN_SEARCH                                                                                       \
    BITCOIN_FORMAT, .advance = bitcoin_advance, .candidate_words = 1, .encode = encode_steps

#define ETHASH_FORMAT                                                                                        \
    .protocol = PROTOCOL_ETHEREUM, .header_size = 32, .nonce_size = 8, .solution_size = 32,                  \
    .difficulty_work = 0x1p48 / 0xffff, .rough_rate = {500, 1e8}, .advance = ethash_advance,                 \
    .candidate_words = 1, .encode = ethash_encode, .verify = ethash_verify

static void encode_steps(uint32_t *steps, struct proof *proof)
{
    proof->puzzle.algo->advance(&proof->puzzle, *steps);
}

static const struct algo algos[] = {
    {.name = "beamhash3",
     .title = "BeamHash III",
     .aliases = "beam-iii beam3 beamv3 beamhashiii",
     BEAM_FORMAT,
     .encode = beamhash3_encode,
     .verify = beamhash3_verify},
    {.name = "beamhash2",
     .title = "BeamHash II",
     .aliases = "beam-ii beam2 beamv2 beamhashii",
     BEAM_FORMAT,
     .equihash = {.n = 150, .k = 5, .summed = true, .blank_bits = 6, .leaf_bits = 23},
     .encode = equihash_encode,
     .verify = equihash_verify},
    {.name = "beamhash1",
     .title = "BeamHash I",
     .aliases = "beam-i beam1 beamhashi equihash150_5 150_5 150,5",
     BEAM_FORMAT,
     .equihash = {.n = 150, .k = 5, .summed = true, .leaf_bits = 26},
     .encode = equihash_encode,
     .verify = equihash_verify},
    {.name = "equihash144_5",
     .title = "Equihash 144,5",
     .aliases = "144_5 144,5 equi144_5 zhash",
     .rough_rate = {0.2, 200},
     ZCASH_FORMAT(144, 5, false)},
    {.name = "equihash192_7",
     .title = "Equihash 192,7",
     .aliases = "192_7 192,7 equi192_7",
     .rough_rate = {0.2, 100},
     ZCASH_FORMAT(192, 7, false)},
    {.name = "equihash200_9",
     .title = "Equihash 200,9",
     .aliases = "200_9 200,9 equi200_9 equihash",
     .personal = "ZcashPoW",
     .rough_rate = {2, 1000},
     ZCASH_FORMAT(200, 9, false)},
    {.name = "equihash125_4",
     .title = "ZelHash",
     .aliases = "125_4 125,4 equi125_4 zelhash",
     .personal = "ZelProof",
     .rough_rate = {0.2, 100},
     ZCASH_FORMAT(125, 4, true)},
    {.name = "equihash96_5",
     .title = "Equihash 96,5",
     .aliases = "96_5 96,5 equi96_5",
     .personal = "ZcashPoW",
     .rough_rate = {20, 5000},
     ZCASH_FORMAT(96, 5, false)},
    {.name = "equihash48_5",
     .title = "Equihash 48,5",
     .aliases = "48_5 48,5",
     .personal = "ZcashPoW",
     .rough_rate = {40, 40},
     ZCASH_FORMAT(48, 5, false)},
    {.name = "sha256d",
     .title = "SHA-256d",
     .aliases = "sha256 sha-256d",
     BITCOIN_SEARCH,
     .difficulty_work = 0x1p48 / 0xffff,
     .rough_rate = {2e6, 4e9},
     .verify = sha256d_verify},
    {.name = "scrypt",
     .title = "scrypt",
     BITCOIN_SEARCH,
     .difficulty_work = 0x1p32 / 0xffff,
     .rough_rate = {3e3, 4e6},
     .verify = scrypt_verify},
    {.name = "momentum",
     .title = "Momentum",
     BITCOIN_FORMAT,
     .solution_size = 8,
     .difficulty_work = 0x1p16 / 0xffff,
     .rough_rate = {1, 500},
     .candidate_words = 2,
     .encode = momentum_encode,
     .verify = momentum_verify},
    {.name = "ethash", .title = "Ethash", .aliases = "daggerhashimoto", ETHASH_FORMAT, .epoch_blocks = 30000},
    {.name = "etchash", .title = "Etchash", ETHASH_FORMAT, .epoch_blocks = 60000},
    {.name = "shallenge",
     .title = "SHAllenge",
     .header_size = SHALLENGE_HEADER_SIZE,
     .nonce_size = SHALLENGE_NONCE_SIZE,
     .rough_rate = {4e6, 8e9},
     .advance = shallenge_advance,
     .candidate_words = 1,
     .encode = encode_steps,
     .verify = shallenge_verify},
};

const struct beam_forks beam_mainnet_forks = {321321, 777777};

const struct algo *algo_of_beam(uint64_t height, struct beam_forks forks)
{
    // The third goes first: development chains have both forks at one height.
    return algo_find(height >= forks.third    ? "beamhash3"
                     : height >= forks.second ? "beamhash2"
                                              : "beamhash1");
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
    return index < COUNT_OF(algos) ? &algos[index] : NULL;
}

const struct algo *algo_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(algos); i++)
        if (is_one_of(name, algos[i].name) || is_one_of(name, algos[i].aliases))
            return &algos[i];
    return NULL;
}

struct puzzle puzzle_blank(const struct algo *algo)
{
    struct puzzle puzzle = {.algo = algo, .header_size = algo->header_size};
    if (algo->personal)
        snprintf(puzzle.personal, sizeof puzzle.personal, "%s", algo->personal);
    if (algo->advance == shallenge_advance)
        shallenge_start(&puzzle, "adit", (uint8_t[SHALLENGE_HEADER_SIZE]){0});
    return puzzle;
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
        [FLAW_MIX] = "mix: the mix hash is not that of this header, nonce and epoch",
        [FLAW_CHARACTERS] = "characters: " SHALLENGE_RULE,
    };
    return texts[flaw];
}
