// When to queue a GPU's next search. A search queued early would be of the old job if a new one came
// meanwhile, so the worker rests until the running search is nearly done, or a job comes.
#pragma once

#include <stdint.h>

// It starts as zeros.
struct cadence {
    uint32_t count;    // the nonces in each of the searches timed
    unsigned searches; // of that count, in a row
    double seconds;    // that one takes
};

// A search of `count` nonces has ended `interval` seconds after the one before, and the worker had to wait
// for the last `waited` of them. Returns how long from that end it may rest, if one like it is running.
double cadence_rest(struct cadence *cadence, uint32_t count, double interval, double waited);
