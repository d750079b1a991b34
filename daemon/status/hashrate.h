// A device's hashrate over the last minute of wall time, so that pauses and restarts lower it.
#pragma once

#include "daemon/workers/worker.h"

enum { HASHRATE_SECONDS = 60 };

// Starts as zeros.
struct hashrate {
    const struct algo *algo; // the samples count its unit of work
    struct hashrate_sample {
        double time;
        uint64_t work;               // hashes or verified solutions so far
    } samples[HASHRATE_SECONDS + 1]; // a ring, with a second or more between samples
    unsigned count;                  // samples taken since the first search for this algorithm
    uint64_t last_work;              // the worker's totals at the previous call
    double last_seconds;
};

// Call it at least once a second. Returns hashes or verified solutions a second. The time before an
// algorithm's first search does not count, and a device that is benched, unusable or lost has the rate 0.
double hashrate_update(struct hashrate *hashrate, const struct worker_stats *stats, double now);
