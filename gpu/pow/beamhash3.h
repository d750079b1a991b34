// BeamHash III, written to be checked by eye rather than to be fast.
#pragma once

#include "gpu/pow/algo.h"

// The extra nonce, in the solution's last four bytes, is left zero.
void beamhash3_encode(uint32_t *indices, struct proof *proof);

enum flaw beamhash3_verify(const struct proof *proof, struct hash256 *hash);
