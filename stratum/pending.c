#include "stratum/pending.h"

#include <string.h>

static void withdraw_at(struct pending *pending, size_t index)
{
    struct job *job = pending->jobs[index].job;
    memmove(&pending->jobs[index], &pending->jobs[index + 1],
            (--pending->job_count - index) * sizeof *pending->jobs);
    if (job == pending->current)
        pending->current = NULL;
    atomic_store(&job->withdrawn, true);
    job_release(job);
}

// The headers are compared too, because the fingerprint leaves out a Bitcoin header's time.
static bool is_same_work(const struct live_job *a, const struct live_job *b)
{
    return memcmp(&a->fingerprint, &b->fingerprint, sizeof a->fingerprint) == 0 &&
           memcmp(a->job->puzzle.header, b->job->puzzle.header, a->job->puzzle.header_size) == 0 &&
           a->job->puzzle.epoch == b->job->puzzle.epoch;
}

void pending_add_job(struct pending *pending, struct job *job, bool clean)
{
    struct live_job added = {job, job_fingerprint(job)};
    // A pool knows a share's job by its id alone. So an id that comes again keeps its shares good where the
    // work is the same, clean or not, and voids them where it is not.
    for (size_t i = pending->job_count; i-- > 0;)
        if (strcmp(pending->jobs[i].job->id, job->id) == 0 ? !is_same_work(&pending->jobs[i], &added) : clean)
            withdraw_at(pending, i);
    const struct job *current = pending->current;
    if (current && strcmp(current->id, job->id) == 0 &&
        memcmp(&current->target, &job->target, sizeof job->target) == 0)
        return;
    if (pending->job_count == LIVE_JOBS_MAX)
        withdraw_at(pending, 0);
    pending->jobs[pending->job_count++] = added;
    pending->current = job_retain(job);
}

void pending_withdraw(struct pending *pending, const char *id)
{
    for (size_t i = pending->job_count; i-- > 0;)
        if (!id || strcmp(pending->jobs[i].job->id, id) == 0)
            withdraw_at(pending, i);
}

bool pending_has_job(const struct pending *pending, const struct job *job)
{
    for (size_t i = 0; i < pending->job_count; i++)
        if (pending->jobs[i].job == job)
            return true;
    return false;
}

bool pending_add_share(struct pending *pending, const struct share *share, uint64_t request, double now)
{
    if (pending->share_count == PENDING_SHARES_MAX)
        return false;
    pending->shares[pending->share_count++] =
        (struct pending_share){job_retain(share->job), request, share->worker, now};
    return true;
}

bool pending_take_share(struct pending *pending, const char *job_id, uint64_t request,
                        struct pending_share *taken)
{
    for (size_t i = 0; i < pending->share_count; i++) {
        struct pending_share *share = &pending->shares[i];
        if (job_id ? strcmp(share->job->id, job_id) == 0 : share->request == request) {
            *taken = *share;
            memmove(share, share + 1, (--pending->share_count - i) * sizeof *share);
            return true;
        }
    }
    return false;
}
