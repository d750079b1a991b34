// One connection's books: the jobs that its pool still takes shares for, and the shares that await an answer.
#pragma once

#include "gpu/pow/job.h"

enum { LIVE_JOBS_MAX = 64, PENDING_SHARES_MAX = 128 };

struct pending {
    struct job *job; // holds a reference
    uint64_t request;
    unsigned worker;
    double sent_at;
};

// Starts as all zeros. Both lists have their oldest first.
struct ledger {
    struct live_job {
        struct job *job; // holds a reference
        struct hash256 fingerprint;
    } jobs[LIVE_JOBS_MAX];
    size_t job_count;
    struct job *current; // the newest, or NULL where that was withdrawn
    struct pending pending[PENDING_SHARES_MAX];
    size_t pending_count;
};

// Withdraws the jobs that this one makes void. A mere repeat of the current job leaves that one current.
void ledger_add_job(struct ledger *ledger, struct job *job, bool clean);

// Withdraws the jobs with this id, or with NULL all of them.
void ledger_withdraw(struct ledger *ledger, const char *id);

bool ledger_has_job(const struct ledger *ledger, const struct job *job);

// Fails where the list is full.
bool ledger_add_share(struct ledger *ledger, const struct share *share, uint64_t request, double now);

// Takes out the oldest share with this job id, or else with this request. The caller releases its job.
bool ledger_take_share(struct ledger *ledger, const char *job_id, uint64_t request, struct pending *taken);
