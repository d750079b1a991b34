// The solvers that the kernels make up, and the C headers that they use. Each back end has its own copy of
// them.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "gpu/base/bytes.h"
#include "gpu/dag_trial.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/ethash.h"
#include "gpu/pow/shallenge.h"
#include "gpu/solver.h"

// For a table of the host's functions. clang would copy a const one to an AMD card, and then miss them there.
#ifdef __HIP_DEVICE_COMPILE__
#define HOST_CONST
#else
#define HOST_CONST const
#endif

// A row for each layout: the names of its algorithms, its own name, and that of its `const solver_ops`.
// clang-format off
#define GPU_SOLVERS(ROW) \
    ROW("beamhash3", "wide", cuda_beamhash3) \
    ROW("beamhash3", "lean", cuda_lean_beamhash3) \
    ROW("beamhash2", "wide", cuda_beamhash2) \
    ROW("beamhash2", "lean", cuda_lean_beamhash2) \
    ROW("beamhash1", "wide", cuda_beamhash1) \
    ROW("beamhash1", "lean", cuda_lean_beamhash1) \
    ROW("equihash144_5", "wide", cuda_equihash144_5) \
    ROW("equihash144_5", "lean", cuda_lean_equihash144_5) \
    ROW("equihash192_7", "wide", cuda_equihash192_7) \
    ROW("equihash192_7", "lean", cuda_lean_equihash192_7) \
    ROW("equihash200_9", "wide", cuda_equihash200_9) \
    ROW("equihash125_4", "wide", cuda_equihash125_4) \
    ROW("equihash125_4", "lean", cuda_lean_equihash125_4) \
    ROW("equihash96_5", "wide", cuda_equihash96_5) \
    ROW("momentum", "standard", cuda_momentum) \
    ROW("sha256d", "standard", cuda_sha256d) \
    ROW("shallenge", "standard", cuda_shallenge) \
    ROW("scrypt", "standard", cuda_scrypt) \
    ROW("ethash etchash", "standard", cuda_ethash) \
    ROW("kawpow firopow meowpow", "standard", cuda_kawpow) \
    ROW("autolykos2", "standard", cuda_autolykos)
// clang-format on

#define DECLARE_GPU_SOLVER(algos, layout, ops) extern const struct solver_ops ops;
GPU_SOLVERS(DECLARE_GPU_SOLVER)

extern HOST_CONST struct dag_trial cuda_dag_trial;

#ifdef __cplusplus
}
#endif
