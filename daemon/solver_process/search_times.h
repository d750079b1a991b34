// When to queue a GPU's next search, and how many to keep in flight. A search queued early would be of the
// old job if a new one came meanwhile, so the worker rests until the card is nearly done with what it has.
#pragma once

#include <stdint.h>

enum { PACING_TIMINGS = 3 };

// It starts as zeros. Times are clock_now's.
struct launch_pacing {
    struct {
        uint32_t count;
        double seconds;
    } timings[PACING_TIMINGS]; // a ring of the latest searches
    unsigned next_timing;
    double ended; // the latest search
    double lead;  // how long before the card runs dry the worker wakes
};

// The card searched `count` nonces between these times.
void pacing_note(struct launch_pacing *pacing, uint32_t count, double began, double ended);

// The searches that should have been launched, and not yet collected, whenever the worker collects one.
unsigned pacing_depth(const struct launch_pacing *pacing);

// Until when the worker may rest, where `searches` of `nonces` in all follow the one that was noted last.
double pacing_due(const struct launch_pacing *pacing, unsigned searches, uint64_t nonces);
