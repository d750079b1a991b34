// What a back end offers to the rest of the program. The kernels and `Card` are compiled once for each back
// end, and this structure is all that the C code sees of them.
#pragma once

#include "gpu/kernels/solvers.h"

#define GPU_SOLVER_MEMBER(algos, layout, ops) const struct solver_ops *ops;

struct gpu_backend {
    // `gpu_open` for this vendor's cards.
    enum gpu_presence (*open)(struct device *gpu, struct error *error);
    const struct dag_trial *dag_trial;
    GPU_SOLVERS(GPU_SOLVER_MEMBER)
};

// A build has only those that it was made with. In the tests, the emulator takes the place of the first.
extern HOST_CONST struct gpu_backend cuda_backend, amd_backend;
