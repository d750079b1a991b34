#include "stratum/pending.h"

#include <string.h>

static void withdraw_at(struct ledger *ledger, size_t index)
{
    struct job *job = ledger->jobs[index].job;
    memmove(&ledger->jobs[index], &ledger->jobs[index + 1],
            (--ledger->job_count - index) * sizeof *ledger->jobs);
    if (job == ledger->current)
        ledger->current = NULL;
    atomic_store(&job->withdrawn, true);
    job_release(job);
}

// The fingerprint leaves out a Bitcoin header's time.
static bool is_same_work(const struct live_job *a, const struct live_job *b)
{
    return memcmp(&a->fingerprint, &b->fingerprint, sizeof a->fingerprint) == 0 &&
           memcmp(a->job->puzzle.header, b->job->puzzle.header, a->job->puzzle.header_size) == 0 &&
           a->job->puzzle.epoch == b->job->puzzle.epoch;
}

void ledger_add_job(struct ledger *ledger, struct job *job, bool clean)
{
    struct live_job added = {job, job_fingerprint(job)};
    // A pool knows a share's job by its id alone. So an id that comes again keeps its shares good where the
    // work is the same, clean or not, and voids them where it is not.
    for (size_t i = ledger->job_count; i-- > 0;)
        if (strcmp(ledger->jobs[i].job->id, job->id) == 0 ? !is_same_work(&ledger->jobs[i], &added) : clean)
            withdraw_at(ledger, i);
    const struct job *current = ledger->current;
    if (current && strcmp(current->id, job->id) == 0 &&
        memcmp(&current->target, &job->target, sizeof job->target) == 0)
        return;
    if (ledger->job_count == LIVE_JOBS_MAX)
        withdraw_at(ledger, 0);
    ledger->jobs[ledger->job_count++] = added;
    ledger->current = job_retain(job);
}

void ledger_withdraw(struct ledger *ledger, const char *id)
{
    for (size_t i = ledger->job_count; i-- > 0;)
        if (!id || strcmp(ledger->jobs[i].job->id, id) == 0)
            withdraw_at(ledger, i);
}

bool ledger_has_job(const struct ledger *ledger, const struct job *job)
{
    for (size_t i = 0; i < ledger->job_count; i++)
        if (ledger->jobs[i].job == job)
            return true;
    return false;
}

bool ledger_add_share(struct ledger *ledger, const struct share *share, uint64_t request, double now)
{
    if (ledger->pending_count == PENDING_SHARES_MAX)
        return false;
    ledger->pending[ledger->pending_count++] =
        (struct pending){job_retain(share->job), request, share->worker, now};
    return true;
}

bool ledger_take_share(struct ledger *ledger, const char *job_id, uint64_t request, struct pending *taken)
{
    for (size_t i = 0; i < ledger->pending_count; i++) {
        struct pending *pending = &ledger->pending[i];
        if (job_id ? strcmp(pending->job->id, job_id) == 0 : pending->request == request) {
            *taken = *pending;
            memmove(pending, pending + 1, (--ledger->pending_count - i) * sizeof *pending);
            return true;
        }
    }
    return false;
}
