// A hash search on the CPU: the loop over nonces, which each algorithm gives the first 32 bits of its hash.
#pragma once

#include <sodium.h>

#include "gpu/host/parallel.h"

// `header` is the SHA-256 state after the puzzle's header, for the algorithms that can start from it.
typedef uint32_t first_bits_of(const struct puzzle *puzzle, const crypto_hash_sha256_state *header);

// `task_nonces` is the number of nonces that one thread hashes in a few milliseconds.
struct solver *hash_search_create(const struct solver_setup *setup, first_bits_of *first_bits,
                                  uint32_t task_nonces, struct error *error);

// Defines the `const struct solver_ops` of such a search.
#define HASH_SEARCH(ops, first_bits, task_nonces)                                                            \
    static struct solver *create_##ops(const struct solver_setup *setup, struct error *error)                \
    {                                                                                                        \
        return hash_search_create(setup, first_bits, task_nonces, error);                                    \
    }                                                                                                        \
    const struct solver_ops ops = HOST_SOLVER_OPS(create_##ops, host_destroy)
