// A worker is the thread that searches on one device, through a solver process of its own. It takes its work
// from the nonce allocator and leaves shares in the share queue. These calls are for the loop's thread, and
// none but `worker_destroy` waits.
#pragma once

#include "daemon/workers/worker_data.h"

// Copies the device and the settings. `id` goes into the worker's shares.
struct worker *worker_start(const struct worker_shared *shared, const struct device *device, unsigned id,
                            const struct worker_settings *settings);

struct worker_stats worker_get_stats(struct worker *worker);

// For a reload. Another algorithm, layout or limit restarts the solver process. A device that is benched,
// unusable or lost is tried again at once.
void worker_reconfigure(struct worker *worker, const struct worker_settings *settings);

void worker_set_hot(struct worker *worker, bool hot);

// The searches in flight get a moment to finish.
void worker_ask_to_stop(struct worker *worker);

// Waits for the thread, which has been asked to stop.
void worker_destroy(struct worker *worker);
