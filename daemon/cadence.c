#include "daemon/cadence.h"

#include <math.h>

#include "gpu/pow/error.h"

// Searches are timed without rests, which could otherwise lengthen the very time that they are taken from.
enum { TIMED_IN_A_ROW = 3, TIMED_EVERY = 512 };

// Enough for a thread to wake on a busy host before the card runs dry.
static const double lead_seconds = 0.004;

void cadence_note(struct cadence *cadence, uint32_t count, double interval, double waited)
{
    // A worker that came late cannot tell when the search ended, and the card may have become faster.
    bool came_late = waited < lead_seconds / 8, is_timing = cadence->searches < TIMED_IN_A_ROW;
    if (came_late || cadence->searches == TIMED_EVERY || (!is_timing && count > cadence->largest)) {
        *cadence = (struct cadence){0};
        return;
    }
    if (is_timing) {
        cadence->seconds_a_nonce =
            fmin(cadence->searches ? cadence->seconds_a_nonce : INFINITY, interval / count);
        cadence->largest = GREATER(cadence->largest, count);
    }
    cadence->searches++;
}

// A small search's time is mostly overhead, and says nothing of a large one's.
double cadence_rest(const struct cadence *cadence, uint32_t count)
{
    if (cadence->searches < TIMED_IN_A_ROW || count > cadence->largest)
        return 0;
    return fmax(0, count * cadence->seconds_a_nonce - lead_seconds);
}
