// Judges a card by its finished work. Waiting for a job, cooling down and sitting out are not held against
// it.
#pragma once

#include "daemon/workers/worker.h"

// Starts as zeros.
struct watchdog {
    uint64_t steps;
    double silence; // seconds of being busy since the last step
    unsigned solvers;
    struct pace window_start;
    double best_seconds; // a search, over this solver's fastest window; 0 before the first
};

// Call it a few times a second, with the seconds since the last call. Fails for a card that finished nothing
// in `timeout` seconds, or worked for that long at under a tenth of its best speed.
bool watchdog_check(struct watchdog *watchdog, const struct worker_stats *stats, double elapsed,
                    double timeout, struct error *error);
