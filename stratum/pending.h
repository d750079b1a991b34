// What is still open on one connection: the jobs that the pool takes shares for, and the shares that wait for
// its answer.
#pragma once

#include "gpu/pow/job.h"

enum { LIVE_JOBS_MAX = 64, PENDING_SHARES_MAX = 128 };

struct pending_share {
    struct job *job; // holds a reference
    uint64_t request;
    unsigned worker;
    double sent_at;
};

// Starts as all zeros. Both lists have their oldest first.
struct pending {
    struct live_job {
        struct job *job; // holds a reference
        struct hash256 fingerprint;
    } jobs[LIVE_JOBS_MAX];
    size_t job_count;
    struct job *current; // the newest, or NULL where that was withdrawn
    struct pending_share shares[PENDING_SHARES_MAX];
    size_t share_count;
};

// Withdraws the jobs that this one replaces. A mere repeat of the current job leaves that one current.
void pending_add_job(struct pending *pending, struct job *job, bool clean);

// Withdraws the jobs with this id, or with NULL all of them.
void pending_withdraw(struct pending *pending, const char *id);

bool pending_has_job(const struct pending *pending, const struct job *job);

// Fails where the list is full.
bool pending_add_share(struct pending *pending, const struct share *share, uint64_t request, double now);

// Takes out the oldest share with this job id, or else with this request. The caller releases its job.
bool pending_take_share(struct pending *pending, const char *job_id, uint64_t request,
                        struct pending_share *taken);
