// A pool's job, and a share found for it. Once a job is published only its two atomics change, so any thread
// that holds a reference may read it.
#pragma once

#include <stdatomic.h>

#include "gpu/pow/algo.h"

enum { JOB_ID_SIZE = 257, EXTRANONCE_MAX = 32, BRANCHES_MAX = 32 };

// What a job of Bitcoin's stratum makes its merkle root from.
struct coinbase {
    uint8_t *bytes; // the job's own; extranonce2 is zero here
    size_t size, extranonce2_at, extranonce2_size;
    uint8_t branches[BRANCHES_MAX][32];
    size_t branch_count;
};

struct job {
    atomic_uint references;
    atomic_bool withdrawn; // no pool takes its shares any more
    char id[JOB_ID_SIZE];
    char shown_id[JOB_ID_SIZE]; // for the log: without the login's secrets
    struct puzzle puzzle;       // its nonce starts with the pool's prefix
    unsigned prefix_digits;     // in hex digits: Beam nodes send odd numbers of them
    struct coinbase coinbase;
    struct hash256 target;
    struct hash256 block_target; // the network's; all zeros where the pool does not say
    double difficulty;           // on the pool's own scale, for the log
    uint64_t height;             // 0 where the pool does not say
};

// Names one of a job's puzzles. With a coinbase, a position is an extranonce2 above a 32-bit nonce. Once all
// positions are used, they are used again with one more second on the header's time (its "ntime").
struct nonce_position {
    uint64_t position;
    uint32_t ntime_offset; // in seconds; always 0 for a job without a coinbase
};

struct share {
    struct job *job;             // holds a reference
    struct nonce_position start; // where its search began
    struct proof proof;
    struct hash256 hash;
    unsigned worker;
};

// The caller holds the first reference.
struct job *job_create(const struct algo *algo);

// Both take NULL.
struct job *job_retain(struct job *job);
void job_release(struct job *job);

// A power of two less one.
uint64_t job_last_position(const struct job *job);
void job_puzzle_at(const struct job *job, struct nonce_position at, struct puzzle *puzzle);

// Writes coinbase.extranonce2_size bytes.
void job_extranonce2_at(const struct job *job, struct nonce_position at, uint8_t *extranonce2);

// Equal for two jobs whose positions could name the same puzzles, whatever their ids and targets.
struct hash256 job_fingerprint(const struct job *job);
