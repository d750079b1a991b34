// A small pool on loopback for `adit demo`. It speaks the algorithm's protocol and verifies every share.
#pragma once

#include <uv.h>

#include "gpu/base/error.h"
#include "stratum/settings.h"

// `work` is the hashes or solutions that a share should take. Fills in `settings` for a client of this pool,
// all but the time-outs.
struct demo_pool *demo_pool_start(uv_loop_t *loop, const struct algo *algo, double work,
                                  struct stratum_settings *settings, struct error *error);

void demo_pool_close(struct demo_pool *pool);
