#include "daemon/solver_process/search_times.h"

#include <math.h>

#include "gpu/solver.h"

// A wake can cost the host a quarter of a millisecond, which matters only for searches shorter than this.
static const double long_search_seconds = 0.016;

void search_times_note(struct search_times *times, uint32_t count, double began, double ended)
{
    times->ended = ended;
    times->latest[times->next].count = count;
    times->latest[times->next].seconds = ended - began;
    times->next = (times->next + 1) % SEARCH_TIMES_KEPT;
}

// By the best pace of the latest searches, so that neither a stall nor a range's short end misleads. A small
// search's time is mostly overhead, and is not scaled up past the largest that was timed.
double search_times_expect(const struct search_times *times, unsigned searches, uint64_t nonces)
{
    double seconds_a_nonce = INFINITY, largest = 0;
    for (unsigned i = 0; i < SEARCH_TIMES_KEPT; i++) {
        uint32_t count = GREATER(times->latest[i].count, 1);
        seconds_a_nonce = fmin(seconds_a_nonce, times->latest[i].seconds / count);
        largest = fmax(largest, count);
    }
    return seconds_a_nonce * fmin((double)nonces, searches * largest);
}

bool search_times_are_short(const struct search_times *times)
{
    double seconds = search_times_expect(times, 1, UINT32_MAX);
    return seconds > 0 && seconds < long_search_seconds;
}
