// BeamHash III, written to be checked by eye rather than to be fast.
#pragma once

#include "gpu/pow/algo.h"

// The members of `struct algo` that all three BeamHashes have in common.
#define BEAM_FORMAT                                                                                          \
    .protocol = PROTOCOL_BEAM, .header_size = 32, .nonce_size = 8, .solution_size = 104,                     \
    .personal = "Beam-PoW", .candidate_words = 32, .rough_rate = {0.2, 100}
