// Finds cards that work, but far too slowly: by a card's own earlier speed, and by the speed of its twins.
#pragma once

#include "gpu/solver.h"

// The speed of one solver, over windows of --gpu-timeout. Starts as zeros.
struct slowdown {
    unsigned searches;
    double seconds, device_seconds; // of the window so far
    double best_seconds;            // a search, over the fastest window; 0 before the first
};

// Notes a search of a whole batch, since only those are alike. `seconds` have passed since the search before,
// and the device worked for `device_seconds` of them. Fails for a card that ran at under a tenth of its best
// speed for a whole window.
bool slowdown_check(struct slowdown *slowdown, double seconds, double device_seconds, double window,
                    struct error *error);

// A worker's nonces a second in its last two windows of mining. Starts as zeros.
struct recent_speed {
    const struct device *device;
    const struct algo *algo; // NULL while it does not mine
    uint64_t start_nonces;
    double start_seconds;
    double latest, earlier; // 0 until that window is complete
};

// Takes the worker's totals so far.
void recent_speed_update(struct recent_speed *speed, const struct algo *algo, uint64_t nonces, double seconds,
                         double window);

// Twins are cards of the same model and memory that mine the same algorithm. Returns the fastest twin of the
// card of `speeds[own]` if the card is below half its speed, with that fraction; otherwise NULL.
const struct device *slowdown_faster_twin(const struct recent_speed *speeds, size_t count, size_t own,
                                          double *fraction);
