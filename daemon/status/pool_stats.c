#include "daemon/status/pool_stats.h"

#include <math.h>

void share_counts_add(struct share_counts *counts, enum outcome outcome)
{
    counts->accepted += outcome == OUTCOME_ACCEPTED;
    counts->rejected += outcome == OUTCOME_REJECTED;
    counts->stale += outcome == OUTCOME_STALE;
    counts->unanswered += outcome == OUTCOME_UNANSWERED;
    counts->dropped += outcome == OUTCOME_DROPPED;
}

void pool_stats_set_algo(struct pool_stats *stats, const struct algo *algo, double now)
{
    stats->algo = algo;
    stats->round_trip = NAN;
    stats->accepted = (struct accepted_work){.since = now};
}

bool pool_stats_add_job(struct pool_stats *stats, const struct job *job)
{
    bool is_news = job && (job->height != stats->height || job->difficulty != stats->difficulty);
    stats->difficulty = job ? job->difficulty : 0;
    if (job) {
        stats->jobs++;
        stats->algo = job->puzzle.algo;
        stats->height = job->height;
    }
    return is_news;
}

static uint64_t minute_at(const struct accepted_work *accepted, double now)
{
    return (uint64_t)((now - accepted->since) / 60);
}

static void add_work(struct accepted_work *accepted, double work, double now)
{
    uint64_t minute = minute_at(accepted, now);
    size_t place = minute % COUNT_OF(accepted->by_minute);
    if (accepted->by_minute[place].minute != minute)
        accepted->by_minute[place].work = 0;
    accepted->by_minute[place].minute = minute;
    accepted->by_minute[place].work += work;
    accepted->total += work;
}

void pool_stats_add_verdict(struct pool_stats *stats, const struct verdict *verdict, double now)
{
    share_counts_add(&stats->shares, verdict->outcome);
    if (verdict->outcome == OUTCOME_ACCEPTED)
        add_work(&stats->accepted, verdict->work, now);
    if (verdict->round_trip > 0 && verdict->outcome != OUTCOME_UNANSWERED)
        stats->round_trip = verdict->round_trip;
}

static double per_second(double work, double seconds)
{
    return seconds > 0 ? work / seconds : 0;
}

double pool_stats_rate(const struct pool_stats *stats, double now)
{
    return per_second(stats->accepted.total, now - stats->accepted.since);
}

// The window is the current minute so far, and the 60 whole ones before it.
double pool_stats_hour_rate(const struct pool_stats *stats, double now)
{
    const struct accepted_work *accepted = &stats->accepted;
    uint64_t minute = minute_at(accepted, now), first = minute - LESSER(minute, (uint64_t)MINUTES_AN_HOUR);
    double work = 0;
    for (size_t i = 0; i < COUNT_OF(accepted->by_minute); i++)
        if (accepted->by_minute[i].minute >= first)
            work += accepted->by_minute[i].work;
    return per_second(work, now - accepted->since - 60 * (double)first);
}
