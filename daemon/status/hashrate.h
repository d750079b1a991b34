// A worker's rate over its last minute of searching.
#pragma once

#include "daemon/workers/worker.h"

enum { METER_SECONDS = 60 };

// Starts as zeros.
struct meter {
    unsigned solvers;
    struct meter_mark {
        double seconds;
        uint64_t nonces, solutions;
    } marks[METER_SECONDS + 1], latest; // a ring, with a second or more between marks
    unsigned count;                     // of all marks made for this solver
};

// Call it at least once a second. Returns hashes or verified solutions a second; 0 unless the worker mines.
double meter_update(struct meter *meter, const struct worker_stats *stats);
