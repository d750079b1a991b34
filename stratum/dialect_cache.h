// Remembers across starts in which dialect a pool gave jobs. Each pool has a file `dialect-HASH` in the state
// folder that holds the dialect's name, so miners that share the folder never write over each other. A file
// that is missing, damaged or cannot be written only means that the dialect is found by trying.
#pragma once

#include <uv.h>

#include "stratum/dialects/dialect.h"

// NULL where nothing is remembered.
const struct dialect *dialect_cache_load(const struct stratum_settings *settings,
                                         const struct pool_settings *pool);

// Writes on another thread, since the disk may be slow.
void dialect_cache_save(uv_loop_t *loop, const struct stratum_settings *settings,
                        const struct pool_settings *pool, const struct dialect *dialect);
