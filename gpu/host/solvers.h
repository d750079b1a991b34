// The solvers that run on the CPU.
#pragma once

#include "gpu/solver.h"

// A row has the names of its algorithms, and the name of its `const struct solver_ops`.
// clang-format off
#define HOST_SOLVERS(ROW) \
    ROW("beamhash3", host_beamhash3) \
    ROW("beamhash1 beamhash2 equihash144_5 equihash192_7 equihash200_9 equihash125_4 equihash96_5 " \
        "equihash48_5", host_wagner) \
    ROW("momentum", host_momentum) \
    ROW("sha256d", host_sha256d) \
    ROW("scrypt", host_scrypt) \
    ROW("shallenge", host_shallenge) \
    ROW("ethash etchash", host_ethash) \
    ROW("kawpow firopow meowpow", host_kawpow) \
    ROW("autolykos2", host_autolykos)
// clang-format on

#define DECLARE_HOST_SOLVER(algos, ops) extern const struct solver_ops ops;
HOST_SOLVERS(DECLARE_HOST_SOLVER)

// HOST_SOLVERS(HOST_SOLVER_KIND) gives their rows of `solver_kinds`.
#define HOST_SOLVER_KIND(algos, ops) {algos, false, "host", &(ops)},
