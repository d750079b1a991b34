// What a proof of work is. Each algorithm defines its `struct algo` in its own file, and algo.c lists them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpu/base/error.h"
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
    uint64_t height;               // of the block, for the algorithms whose hash depends on it
    unsigned epoch;                // which dataset the hash reads, for the algorithms that have one
    const struct dataset *dataset; // that epoch's, lent by whoever hashes; a job's puzzle has none
};

struct proof {
    struct puzzle puzzle;
    uint8_t solution[SOLUTION_MAX];
};

// The characters that the shallenge allows, for messages.
#define SHALLENGE_RULE                                                                                       \
    "a name has 1 to 32 of a-z A-Z 0-9 _ -, and the nonce after its slash 1 to 64 of a-z A-Z 0-9 + /"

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

// The family of stratum dialects that an algorithm's pools speak.
enum protocol {
    PROTOCOL_NONE,
    PROTOCOL_BEAM,
    PROTOCOL_ZCASH,
    PROTOCOL_BITCOIN,
    PROTOCOL_ETHEREUM,
    PROTOCOL_KAWPOW,
    PROTOCOL_ERGO,
};

// An Equihash variant: n bits a leaf, k rounds.
struct equihash {
    unsigned n, k;
    bool summed;         // leaves come from running sums of 16 digests
    unsigned blank_bits; // BeamHash II: this many first bits of a leaf are zero
    unsigned leaf_bits;  // indices stay below 2^leaf_bits
};

// One search whose whole result is known, for `selftest` and for each GPU's start. Its header is the bytes 0,
// 1, 2 and so on, and its personalisation is ZcashPoW where none is customary. An algorithm that has no pools
// keeps its blank header.
struct known_answer {
    uint64_t height;
    uint64_t position; // of the first nonce
    uint32_t nonces;
    unsigned zero_bits; // for a hash search: a hit's hash starts with this many
    unsigned count;     // of the solutions or hits
    uint64_t digest;    // the XOR of the last 8 bytes of their hashes
};

// What an algorithm with a dataset supplies.
struct dataset_ops {
    const char *name; // for the log
    unsigned (*epoch_at)(const struct algo *algo, uint64_t height);
    size_t (*bytes)(const struct algo *algo, unsigned epoch);
    // Fills `content`, and asks `cancelled` every few milliseconds. Returns false once that is true.
    bool (*build)(const struct algo *algo, unsigned epoch, void *content, bool (*cancelled)(void *),
                  void *context);
};

struct algo {
    const char *name;
    const char *title;
    const char *aliases; // other miners' names, with spaces between
    enum protocol protocol;
    size_t header_size, nonce_size, solution_size;
    const char *personal; // the customary one, if there is one
    struct equihash equihash;
    const void *parameters; // whatever else the files of its family need to know about it
    double difficulty_work; // the attempts that a share takes at a pool's difficulty 1, where it has a scale

    // Hashes or solutions a second, to an order of magnitude. It sizes the work of `demo` and `bench`.
    struct {
        double cpu, gpu;
    } rough_rate;

    // The data on the host that hashing needs, or NULL. See gpu/pow/dataset.h.
    const struct dataset_ops *dataset;

    // Not 0 where the hash changes with the height: every this many blocks a new period begins, and solvers
    // are retargeted to it. Jobs must then name their height, which is at most `height_max`.
    unsigned period_blocks;
    uint64_t height_max;

    // Where a GPU's need of memory depends on the epoch or the height: the least that any layout needs.
    size_t (*gpu_bytes)(const struct puzzle *puzzle);

    // Where a header of zeros is not valid: makes the blank puzzle a valid one.
    void (*complete_blank)(struct puzzle *puzzle);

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

    struct known_answer known_answer;
};

// Takes a name or an alias in any letter case. Returns NULL for an unknown one.
const struct algo *algo_find(const char *name);

// Returns NULL past the end of the table.
const struct algo *algo_at(size_t index);

static inline bool algo_is_hash_search(const struct algo *algo)
{
    return algo->advance != NULL;
}

// Whether its solvers depend on the epoch or the height, so that none can be made before a job has come.
static inline bool algo_needs_job(const struct algo *algo)
{
    return algo->dataset || algo->period_blocks;
}

// For a hash search whose proof is the nonce alone: its `encode`.
void encode_nonce(uint32_t *steps, struct proof *proof);

// For a nonce that is a big-endian number of 8 bytes: its `advance`.
void advance_be64(struct puzzle *puzzle, uint64_t steps);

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

// Sets the height, and the epoch that belongs to it. Fails for a height past the algorithm's last.
bool puzzle_set_height(struct puzzle *puzzle, uint64_t height, struct error *error);

// 0 for an algorithm without periods.
uint64_t puzzle_period(const struct puzzle *puzzle);

// Whether a solver that is prepared for one of them is prepared for the other: they have the same algorithm,
// epoch and period.
bool puzzle_same_preparation(const struct puzzle *a, const struct puzzle *b);

const char *flaw_text(enum flaw flaw);
