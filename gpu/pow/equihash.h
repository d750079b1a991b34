// The Equihash family, BeamHash I and II included.
#pragma once

#include "gpu/pow/algo.h"

enum { EQUIHASH_PREFIXED_MAX = 3 + SOLUTION_MAX };

// The solution behind its size prefix, as a Zcash block holds it. Returns the length.
size_t equihash_prefixed_solution(const struct proof *proof, uint8_t bytes[EQUIHASH_PREFIXED_MAX]);

enum flaw equihash_verify(const struct proof *proof, struct hash256 *hash);
