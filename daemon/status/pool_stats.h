// Counts the pools' jobs and their verdicts on shares, and works out the hashrate that accepted shares imply.
#pragma once

#include "stratum/failover.h"

struct share_counts {
    uint64_t accepted, rejected, stale, unanswered, dropped;
};

void share_counts_add(struct share_counts *counts, enum outcome outcome);

enum { MINUTES_AN_HOUR = 60 };

struct pool_stats {
    const struct algo *algo; // of the latest job, or else the configured one
    uint64_t jobs, height;
    double difficulty; // 0 without a job
    double round_trip; // seconds, of the last answered share; NAN before the first
    struct share_counts shares;

    // The work of accepted shares. It starts again with each algorithm, since their units do not add up.
    struct accepted_work {
        double since, total;
        struct {
            uint64_t minute; // counted from `since`
            double work;
        } by_minute[MINUTES_AN_HOUR + 1]; // a ring
    } accepted;
};

// Call it before the functions below, on a struct of zeros, and again when the configured algorithm changes.
void pool_stats_set_algo(struct pool_stats *stats, const struct algo *algo, double now);

// `job` is NULL when the pool's job is withdrawn. Returns whether the job is worth a line in the log: the
// first after a gap, or one at another height or difficulty.
bool pool_stats_add_job(struct pool_stats *stats, const struct job *job);

void pool_stats_add_verdict(struct pool_stats *stats, const struct verdict *verdict, double now);

// The rate by accepted shares since the algorithm was set, and over the last hour of that time.
double pool_stats_rate(const struct pool_stats *stats, double now);
double pool_stats_hour_rate(const struct pool_stats *stats, double now);
