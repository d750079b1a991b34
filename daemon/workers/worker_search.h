// A worker's searches: it claims nonces, keeps its solver supplied with them, checks what comes back
// and posts the shares. After a failure of either call, the solver can only be dropped.
#pragma once

#include "daemon/workers/worker_thread.h"

// Tops up the solver's supply of searches of the current job, if the solver suits that job and the device is
// not hot, interrupted or out of time. Searches that are no longer wanted are withdrawn. `claim` turns
// CLAIM_EMPTY where the job has no nonces left.
bool worker_search_queue(struct worker *worker, enum claim *claim, struct error *error);

// Waits for the oldest search in flight, and posts its shares. While its results are not due, this only
// rests, until they are or the nonce allocator has left `generation`. `is_trusted` turns false where the
// results are so wrong or so scarce that the solver should be built again.
bool worker_search_finish(struct worker *worker, uint64_t generation, bool *is_trusted, struct error *error);

bool worker_search_time_is_up(const struct worker *worker);
