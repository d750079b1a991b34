// What the jobs of Ethash's two dialects have in common.
#pragma once

#include "stratum/dialects/dialect.h"

// Finding a seed's epoch takes milliseconds, so the last one is kept. All zeros is right: that is epoch 0.
struct known_seed {
    uint8_t seed[32];
    unsigned epoch;
};

// Takes NULL.
const char *without_0x(const char *text);

bool read_ethash_puzzle(struct job *job, const char *header, const char *seed, struct known_seed *known,
                        struct error *error);
