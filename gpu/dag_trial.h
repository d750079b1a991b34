// Ethash's reads over a DAG of noise, timed. gpu/backends.c supplies these beside the solvers.
#pragma once

#include "gpu/solver.h"

struct dag_trial {
    // The bytes that a solver could have on this GPU now.
    bool (*room)(const struct solver_setup *setup, size_t *bytes, struct error *error);
    // Hashes a second. The DAG lies in allocations of `chunk_mib`, which is at most `dag_mib`.
    bool (*measure)(const struct solver_setup *setup, size_t dag_mib, size_t chunk_mib, double *rate,
                    struct error *error);
};

// Usable once `gpu_open` has opened a card.
extern const struct dag_trial *const dag_trial;
