#include "daemon/status/hashrate.h"

enum { RING = HASHRATE_SECONDS + 1 };

static void add_sample(struct hashrate *hashrate, double time, uint64_t work)
{
    hashrate->samples[hashrate->count++ % RING] = (struct hashrate_sample){time, work};
}

double hashrate_update(struct hashrate *hashrate, const struct worker_stats *stats, double now)
{
    if (!stats->algo)
        return 0;
    uint64_t work = algo_is_hash_search(stats->algo) ? stats->nonces : stats->solutions;
    if ((hashrate->algo && hashrate->algo != stats->algo) || work < hashrate->last_work)
        *hashrate = (struct hashrate){.last_work = work, .last_seconds = stats->seconds};
    // The first sample is dated back to when the first search began.
    if (!hashrate->count && stats->seconds > hashrate->last_seconds)
        add_sample(hashrate, now - (stats->seconds - hashrate->last_seconds), hashrate->last_work);
    hashrate->algo = stats->algo;
    hashrate->last_work = work;
    hashrate->last_seconds = stats->seconds;
    if (!hashrate->count)
        return 0;
    if (now >= hashrate->samples[(hashrate->count - 1) % RING].time + 1)
        add_sample(hashrate, now, work);

    // The window starts at the newest sample that is a minute old, or else at the first. That sample can be
    // much older only if the process stood still since, and so did no work.
    unsigned first = hashrate->count - LESSER(hashrate->count, (unsigned)RING);
    while (first + 1 < hashrate->count &&
           hashrate->samples[(first + 1) % RING].time <= now - HASHRATE_SECONDS)
        first++;
    const struct hashrate_sample *start = &hashrate->samples[first % RING];
    double seconds = LESSER(now - start->time, HASHRATE_SECONDS + 2);
    return stats->state > WORKER_HOT ? 0 : (double)(work - start->work) / seconds;
}
