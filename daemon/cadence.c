#include "daemon/cadence.h"

#include <math.h>

// Searches are timed without rests, which could otherwise lengthen the very time that they are taken from.
enum { TIMED_IN_A_ROW = 3, TIMED_EVERY = 512 };

// Enough for a thread to wake on a busy host before the card runs dry.
static const double lead_seconds = 0.004;

double cadence_rest(struct cadence *cadence, uint32_t count, double interval, double waited)
{
    if (count != cadence->count)
        *cadence = (struct cadence){.count = count};
    unsigned place = cadence->searches++ % TIMED_EVERY;
    if (place < TIMED_IN_A_ROW) {
        cadence->seconds = place ? fmin(cadence->seconds, interval) : INFINITY;
        return 0;
    }
    // A worker that came late cannot tell when the search ended, and the card may have become faster.
    if (waited < lead_seconds / 8) {
        cadence->searches = 0;
        return 0;
    }
    return fmax(0, cadence->seconds - lead_seconds);
}
