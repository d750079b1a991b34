// The solvers that run on the CPU.
#pragma once

#include "gpu/solver.h"

extern const struct solver_ops host_beamhash3, host_wagner, host_momentum, host_sha256d, host_scrypt,
    host_shallenge, host_ethash;

// clang-format off
#define HOST_SOLVER_KINDS                                                                                    \
    {"beamhash3", false, "host", &host_beamhash3},                                                           \
    {"beamhash1 beamhash2 equihash144_5 equihash192_7 equihash200_9 equihash125_4 equihash96_5 "             \
     "equihash48_5", false, "host", &host_wagner},                                                           \
    {"momentum", false, "host", &host_momentum},                                                             \
    {"sha256d", false, "host", &host_sha256d},                                                               \
    {"scrypt", false, "host", &host_scrypt},                                                                 \
    {"shallenge", false, "host", &host_shallenge},                                                           \
    {"ethash etchash", false, "host", &host_ethash}
// clang-format on
