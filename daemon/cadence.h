// When to queue a GPU's next search. A search queued early would be of the old job if a new one came
// meanwhile, so the worker rests until the running search is nearly done, or a job comes.
#pragma once

#include <stdint.h>

// It starts as zeros.
struct cadence {
    unsigned searches; // since the timing began
    uint32_t largest;  // the most nonces in a search that was timed
    double seconds_a_nonce;
};

// A search of `count` nonces has ended `interval` seconds after the one before, and the worker had to wait
// for the last `waited` of them.
void cadence_note(struct cadence *cadence, uint32_t count, double interval, double waited);

// How long from that end the worker may rest, with a search of `count` nonces running.
double cadence_rest(const struct cadence *cadence, uint32_t count);
