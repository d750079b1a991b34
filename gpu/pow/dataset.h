// A dataset is data on the host that every hash of one epoch needs, such as Ethash's cache. Only its
// algorithm knows what it holds. It is one block of memory without pointers, in a sealed memfd, so that other
// processes can map it but none can change it. Any thread may read it.
#pragma once

#include "gpu/pow/algo.h"

struct dataset {
    const struct algo *algo;
    unsigned epoch;
    const void *content;
    size_t bytes;
    int fd;
};

// Takes seconds. `cancelled` may be NULL.
struct dataset *dataset_build(const struct algo *algo, unsigned epoch, bool (*cancelled)(void *),
                              void *context, struct error *error);

// Maps the dataset that another process built. It takes over `fd`, also where it fails.
struct dataset *dataset_map(const struct algo *algo, unsigned epoch, int fd, struct error *error);

// Takes NULL.
void dataset_free(struct dataset *dataset);
