// A worker's searches: it claims nonces, keeps its solver's queue filled just in time, checks what comes back
// and posts the shares. After a failure of either call, the solver can only be dropped.
#pragma once

#include "daemon/workers/worker_thread.h"

// Queues searches of the current job for as long as the solver suits it and has room, unless the device is
// hot, interrupted or out of time. `claim` turns CLAIM_EMPTY where the job has no nonces left.
bool worker_search_queue(struct worker *worker, enum claim *claim, struct error *error);

// Waits for the oldest search in flight, posts its shares, and rests until the next search is due or the
// nonce allocator has left `generation`. `is_trusted` turns false where the results are so wrong or so scarce
// that the solver should be built again.
bool worker_search_finish(struct worker *worker, uint64_t generation, bool *is_trusted, struct error *error);

bool worker_search_time_is_up(const struct worker *worker);
