// What a proof of work is, and the table of those that adit knows.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpu/pow/target.h"

enum {
    HEADER_MAX = 1024,
    NONCE_MAX = 64,
    SOLUTION_MAX = 1344,
    CANDIDATE_WORDS_MAX = 512,
    PERSONAL_SIZE = 8,
};

// Everything that is hashed, as the bytes that travel on the wire.
struct puzzle {
    const struct algo *algo;
    uint8_t header[HEADER_MAX];
    size_t header_size;
    uint8_t nonce[NONCE_MAX];
    char personal[PERSONAL_SIZE + 1];
    unsigned epoch;                   // Ethash's
    const struct ethash_cache *cache; // that epoch's, lent by whoever hashes; a job has none
};

struct proof {
    struct puzzle puzzle;
    uint8_t solution[SOLUTION_MAX];
};

// The first rule that a proof breaks.
enum flaw {
    FLAW_NONE,
    FLAW_RANGE,
    FLAW_REPEAT,
    FLAW_ORDER,
    FLAW_COLLISION,
    FLAW_REMAINDER,
    FLAW_MIX,
    FLAW_CHARACTERS,
};

enum protocol { PROTOCOL_NONE, PROTOCOL_BEAM, PROTOCOL_ZCASH, PROTOCOL_BITCOIN, PROTOCOL_ETHEREUM };

// An Equihash variant: n bits a leaf, k rounds.
struct equihash {
    unsigned n, k;
    bool summed;         // leaves come from running sums of 16 digests
    unsigned blank_bits; // BeamHash II: this many first bits of a leaf are zero
    unsigned leaf_bits;  // indices stay below 2^leaf_bits
};

struct algo {
    const char *name;
    const char *title;
    const char *aliases; // other miners' names, with spaces between
    enum protocol protocol;
    size_t header_size, nonce_size, solution_size;
    const char *personal; // the customary one, if there is one
    struct equihash equihash;
    unsigned epoch_blocks;  // the Ethash family's; 0 elsewhere
    double difficulty_work; // the attempts that a share takes at a pool's difficulty 1, where it has a scale

    // Hashes or solutions a second, to an order of magnitude. It sizes the work of `demo` and `bench`.
    struct {
        double cpu, gpu;
    } rough_rate;

    // A hash search tries nonces until one meets the target, and has this to move a nonce on. The other
    // algorithms find solutions, a few for each nonce, whatever the target.
    void (*advance)(struct puzzle *puzzle, uint64_t steps);

    // A solver reports a candidate as this many 32-bit words: a solution's indices, or for a hash search
    // the steps from the first nonce. `encode` completes a proof that holds the puzzle searched, and may
    // reorder the words.
    unsigned candidate_words;
    void (*encode)(uint32_t *words, struct proof *proof);

    // For a valid proof, also gives the hash that a target judges.
    enum flaw (*verify)(const struct proof *proof, struct hash256 *hash);
};

// Takes a name or an alias in any letter case. Returns NULL for an unknown one.
const struct algo *algo_find(const char *name);

// Returns NULL past the end of the table.
const struct algo *algo_at(size_t index);

static inline bool algo_is_hash_search(const struct algo *algo)
{
    return algo->advance != NULL;
}

// The first heights of BeamHash II and III.
struct beam_forks {
    uint64_t second, third;
};
extern const struct beam_forks beam_mainnet_forks;
const struct algo *algo_of_beam(uint64_t height, struct beam_forks forks);

// Whether `word` is one of the space-separated `words`, in any letter case.
bool is_one_of(const char *word, const char *words);

// A puzzle of the algorithm's usual sizes and personalisation, all zero otherwise.
struct puzzle puzzle_blank(const struct algo *algo);

const char *flaw_text(enum flaw flaw);
