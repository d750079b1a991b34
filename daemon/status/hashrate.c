#include "daemon/status/hashrate.h"

double meter_update(struct meter *meter, const struct worker_stats *stats)
{
    enum { MARKS = COUNT_OF(meter->marks) };
    // Another solver may count in another unit.
    if (stats->solvers != meter->solvers || !meter->count) {
        meter->solvers = stats->solvers;
        meter->marks[0] = meter->latest;
        meter->count = 1;
    }
    const struct meter_mark now = meter->latest =
        (struct meter_mark){stats->seconds, stats->nonces, stats->solutions};
    if (now.seconds >= meter->marks[(meter->count - 1) % MARKS].seconds + 1)
        meter->marks[meter->count++ % MARKS] = now;

    const struct meter_mark *oldest = &meter->marks[meter->count < MARKS ? 0 : meter->count % MARKS];
    if (stats->state != WORKER_MINING || now.seconds <= oldest->seconds)
        return 0;
    uint64_t amount =
        algo_is_hash_search(stats->algo) ? now.nonces - oldest->nonces : now.solutions - oldest->solutions;
    return (double)amount / (now.seconds - oldest->seconds);
}
