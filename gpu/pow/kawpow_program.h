// The random program of KawPow's family. Each period has its own, which every lane runs once for each row of
// the DAG that a hash reads. The verifier interprets it, and the GPU solvers interpret or compile it.
#pragma once

#include "gpu/pow/ethash.h"

enum {
    KAWPOW_LANES = 16,
    KAWPOW_LOOPS = 64,
    KAWPOW_LANE_WORDS = 4, // of a row, for each lane
    KAWPOW_TABLE_WORDS = 4096,
    KAWPOW_REGISTERS_MAX = 32,
    KAWPOW_STEPS_MAX = 33,
};

// The `parameters` of an algorithm of the family.
struct kawpow_rules {
    struct ethash_rules dag;
    unsigned registers, table_steps, math_steps;
    uint32_t first_padding[15], final_padding[9]; // the rest of the state in the two Keccak permutations
};

static inline const struct kawpow_rules *kawpow_rules_of(const struct algo *algo)
{
    return (const struct kawpow_rules *)algo->parameters;
}

// What a step computes. The first eleven take the registers `a` and `b`, and are numbered as they are drawn.
enum kawpow_value {
    KAWPOW_ADD,
    KAWPOW_MULTIPLY,
    KAWPOW_MULTIPLY_HIGH,
    KAWPOW_MIN,
    KAWPOW_ROTATE_LEFT,
    KAWPOW_ROTATE_RIGHT,
    KAWPOW_AND,
    KAWPOW_OR,
    KAWPOW_XOR,
    KAWPOW_LEADING_ZEROS, // of both, added
    KAWPOW_SET_BITS,      // likewise
    KAWPOW_TABLE_WORD,    // the one that register `a` names
    KAWPOW_ROW_WORD,      // word `a` of the lane's four
};

// How a step merges that value v into its target register t.
enum kawpow_merge {
    KAWPOW_TIMES_33_PLUS,    // t * 33 + v
    KAWPOW_XOR_TIMES_33,     // (t ^ v) * 33
    KAWPOW_ROTATE_LEFT_XOR,  // t rotated by `rotation`, ^ v
    KAWPOW_ROTATE_RIGHT_XOR, // likewise
};

struct kawpow_step {
    uint8_t value, a, b;
    uint8_t merge, target, rotation;
};

// The last KAWPOW_LANE_WORDS steps are those that take the words of the row.
struct kawpow_program {
    unsigned count;
    struct kawpow_step steps[KAWPOW_STEPS_MAX];
};

struct kawpow_program kawpow_program_of(const struct algo *algo, uint64_t period);

// KISS99, the generator that draws the program and the lanes' first registers.
struct kiss99 {
    uint32_t z, w, jsr, jcong;
};

struct kiss99 kiss99_seeded(uint32_t a, uint32_t b, uint32_t c, uint32_t d);
uint32_t kiss99_draw(struct kiss99 *state);

#define FNV_BASIS 0x811c9dc5U

static inline uint32_t fnv1a(uint32_t hash, uint32_t data)
{
    return (hash ^ data) * 0x01000193;
}
