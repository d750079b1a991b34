#include "daemon/workers/launch_pacing.h"

#include <math.h>

#include "gpu/solver.h"

// A job that comes within the lead waits for one more search, so the lead is as short as the host allows. It
// doubles each time that the card has run dry, and halves again in a few seconds.
static const double lead_least = 0.00025, lead_most = 0.008, lead_decay_seconds = 4;

// A wake can cost the host a quarter of a millisecond. Shorter searches than this get only one each.
static const double long_search_seconds = 0.016;

void pacing_note(struct launch_pacing *pacing, uint32_t count, double began, double ended)
{
    double seconds = ended - began;
    double factor = began > pacing->ended ? 2 : 1 - seconds / lead_decay_seconds;
    pacing->lead = fmin(fmax(pacing->lead * factor, lead_least), lead_most);
    pacing->ended = ended;
    pacing->timings[pacing->next_timing].count = count;
    pacing->timings[pacing->next_timing].seconds = seconds;
    pacing->next_timing = (pacing->next_timing + 1) % PACING_TIMINGS;
}

// By the best pace of the latest searches, so that neither a stall nor a range's short end misleads. A small
// search's time is mostly overhead, and is not scaled up past the largest that was timed.
static double expected_seconds(const struct launch_pacing *pacing, unsigned searches, uint64_t nonces)
{
    double seconds_a_nonce = INFINITY, largest = 0;
    for (unsigned i = 0; i < PACING_TIMINGS; i++) {
        uint32_t count = GREATER(pacing->timings[i].count, 1);
        seconds_a_nonce = fmin(seconds_a_nonce, pacing->timings[i].seconds / count);
        largest = fmax(largest, count);
    }
    return seconds_a_nonce * fmin((double)nonces, searches * largest);
}

// With two, the worker wakes to queue a search, and again when the running one ends. With four, it wakes
// once: it queues a search, and takes results that the solver process sent after the wake before. Searches
// shorter than the lead need a long queue.
unsigned pacing_depth(const struct launch_pacing *pacing)
{
    double seconds = expected_seconds(pacing, 1, UINT32_MAX);
    if (seconds == 0 || seconds >= long_search_seconds)
        return 2;
    return seconds > pacing->lead ? 4 : SOLVER_DEPTH_MAX;
}

double pacing_due(const struct launch_pacing *pacing, unsigned searches, uint64_t nonces)
{
    if (pacing_depth(pacing) == SOLVER_DEPTH_MAX)
        return 0;
    return pacing->ended + expected_seconds(pacing, searches, nonces) - pacing->lead;
}
