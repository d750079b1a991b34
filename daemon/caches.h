// The Ethash caches in use. Each is built once, by the first thread that needs it, and freed by the last.
#pragma once

#include "gpu/pow/ethash.h"

struct caches *caches_create(void);

// Every cache has been released.
void caches_destroy(struct caches *caches);

// Takes seconds where the cache is not yet built, and asks `cancelled` meanwhile.
const struct ethash_cache *caches_acquire(struct caches *caches, const struct algo *algo, unsigned epoch,
                                          bool (*cancelled)(void *), void *context, struct error *error);

// Takes NULL for `cache`.
void caches_release(struct caches *caches, const struct ethash_cache *cache);
