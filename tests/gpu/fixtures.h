// Proofs from hex, and a host solver driven as a worker drives it.
#pragma once

#include "gpu/solver.h"

// `personal` and `solution` may be NULL. Fails where a field has a size that the algorithm does not take.
bool proof_from_hex(struct proof *proof, const char *algo, const char *personal, const char *header,
                    const char *nonce, const char *solution);

// The header is the bytes 0, 1, 2 and so on, and the nonce is zero.
struct puzzle counting_puzzle(const char *algo);

void draw_bytes(uint64_t *seed, uint8_t *bytes, size_t size);

// Hex that lasts until the next call.
const char *hex_of(const void *bytes, size_t size);

struct hash256 hash_from_hex(const char *text);

struct host_rig {
    struct device device;
    struct solver_setup setup;
    const struct solver_ops *ops;
    struct solver *solver;
    _Atomic long checks_before_cancel;
};

// Prepares the setup, which a test may then change, of a solver that is never cancelled.
void host_rig_prepare(struct host_rig *rig, const struct algo *algo, unsigned threads);
void host_rig_start(struct host_rig *rig, const struct algo *algo, unsigned threads);
struct candidates host_rig_search(struct host_rig *rig, const struct search *search);
void host_rig_stop(struct host_rig *rig);

// Every solution of a puzzle as hex, sorted, each followed by a space. All are verified. The caller frees it.
char *host_rig_solve(struct host_rig *rig, const struct puzzle *puzzle);

// Sorts `count` strings, joins them in the same way, and frees each.
char *join_sorted(char **texts, size_t count);
