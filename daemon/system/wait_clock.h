// Measures how long something has been waited for. Time in which the daemon itself stood still, as under
// SIGSTOP or in a paused container, is left out: what it waits for probably stood still too.
#pragma once

#include "gpu/base/clock.h"
#include "gpu/base/error.h"

// Starts as zeros.
struct wait_clock {
    double seconds, last_reading;
};

// Call it ten times a second or more. Returns the seconds since the first call.
static inline double wait_clock_read(struct wait_clock *clock)
{
    const double longest_gap = 0.25, now = clock_now();
    if (clock->last_reading)
        clock->seconds += LESSER(now - clock->last_reading, longest_gap);
    clock->last_reading = now;
    return clock->seconds;
}
