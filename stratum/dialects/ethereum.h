// What the jobs of Ethash's and KawPow's dialects have in common: a header, and a seed that names the epoch.
#pragma once

#include "stratum/dialects/dialect.h"

// Finding a seed's epoch takes milliseconds, so the last one is kept. All zeros is right: that is epoch 0.
struct known_seed {
    uint8_t seed[32];
    unsigned epoch;
};

bool read_ethash_puzzle(struct job *job, const char *header, const char *seed, struct known_seed *known,
                        struct error *error);
