#include "daemon/workers/nonce_allocator.h"

#include <sodium.h>
#include <stdlib.h>

#include "daemon/system/thread.h"
#include "gpu/base/bytes.h"
#include "gpu/pow/bitcoin.h"

enum { CURSORS = 256, START_ALIGNMENT = 4096 };

// How far the search of one work has come. Positions run from `start` to the last, and on from 0.
struct cursor {
    struct hash256 fingerprint;
    uint64_t posted_in; // the generation; 0 for a cursor never used
    uint64_t start, used;

    // Where the header's time rolls: the latest that a pool gave, when it came, and the seconds added since.
    uint32_t time;
    double time_came;
    uint32_t ntime_offset;
};

struct nonce_allocator {
    uv_mutex_t lock;
    uv_cond_t changed;
    struct nonce_rules rules;
    uint64_t generation, granted;
    struct job *job;
    double posted_at;
    struct cursor *cursor; // the job's
    bool ran_out;
    struct cursor cursors[CURSORS];
};

struct nonce_allocator *nonces_create(struct nonce_rules rules)
{
    struct nonce_allocator *allocator = must(calloc(1, sizeof *allocator));
    lock_init(&allocator->lock, &allocator->changed);
    allocator->rules = rules;
    return allocator;
}

void nonces_destroy(struct nonce_allocator *allocator)
{
    job_release(allocator->job);
    lock_destroy(&allocator->lock, &allocator->changed);
    free(allocator);
}

static uint32_t rolling_time(const struct job *job)
{
    return job->coinbase.bytes ? load_le32(job->puzzle.header + BITCOIN_TIME_AT) : 0;
}

// The work's own cursor, or else a new one in place of the one that was posted longest ago.
static struct cursor *find_cursor(struct nonce_allocator *allocator, const struct job *job,
                                  const struct hash256 *fingerprint, double now)
{
    struct cursor *oldest = allocator->cursors;
    for (struct cursor *cursor = allocator->cursors; cursor < allocator->cursors + CURSORS; cursor++) {
        if (cursor->posted_in && memcmp(&cursor->fingerprint, fingerprint, sizeof *fingerprint) == 0)
            return cursor;
        if (cursor->posted_in < oldest->posted_in)
            oldest = cursor;
    }
    uint64_t start = 0;
    if (!allocator->rules.from_zero)
        randombytes_buf(&start, sizeof start);
    *oldest = (struct cursor){
        .fingerprint = *fingerprint,
        .start = (start & job_last_position(job)) / START_ALIGNMENT * START_ALIGNMENT,
        .time = rolling_time(job),
        .time_came = now,
    };
    return oldest;
}

static void next_generation(struct nonce_allocator *allocator)
{
    allocator->generation++;
    uv_cond_broadcast(&allocator->changed);
}

void nonces_post(struct nonce_allocator *allocator, struct job *job, double now)
{
    struct hash256 fingerprint = job ? job_fingerprint(job) : (struct hash256){0};
    uv_mutex_lock(&allocator->lock);
    struct job *old = allocator->job;
    allocator->job = job_retain(job);
    allocator->posted_at = now;
    allocator->ran_out = false;
    next_generation(allocator);
    if (job) {
        struct cursor *cursor = allocator->cursor = find_cursor(allocator, job, &fingerprint, now);
        cursor->posted_in = allocator->generation;
        if (rolling_time(job) > cursor->time + cursor->ntime_offset) {
            cursor->time = rolling_time(job);
            cursor->time_came = now;
            cursor->ntime_offset = 0;
            cursor->used = 0;
        }
    }
    uv_mutex_unlock(&allocator->lock);
    job_release(old);
}

struct job *nonces_job(struct nonce_allocator *allocator)
{
    uv_mutex_lock(&allocator->lock);
    struct job *job = job_retain(allocator->job);
    uv_mutex_unlock(&allocator->lock);
    return job;
}

double nonces_posted_at(struct nonce_allocator *allocator)
{
    uv_mutex_lock(&allocator->lock);
    double posted_at = allocator->posted_at;
    uv_mutex_unlock(&allocator->lock);
    return posted_at;
}

static enum claim take_range(struct nonce_allocator *allocator, double now, struct nonce_position *start,
                             uint32_t *count)
{
    const struct job *job = allocator->job;
    struct cursor *cursor = allocator->cursor;
    uint64_t last = job_last_position(job), limit = allocator->rules.limit;
    // The header's time never runs ahead of the pool's clock.
    if (cursor->used > last && job->coinbase.bytes && cursor->ntime_offset + 1 <= now - cursor->time_came) {
        cursor->ntime_offset++;
        cursor->used = 0;
    }
    if (limit && allocator->granted == limit)
        return CLAIM_EMPTY;
    if (cursor->used > last) {
        bool known = allocator->ran_out;
        allocator->ran_out = true;
        return known ? CLAIM_EMPTY : CLAIM_RAN_OUT;
    }

    uint64_t position = (cursor->start + cursor->used) & last;
    uint64_t more = LESSER(*count - 1, last - cursor->used); // one less than the count, which cannot overflow
    more = LESSER(more, LESSER(last, position | UINT32_MAX) - position);
    if (limit)
        more = LESSER(more, limit - allocator->granted - 1);
    *start = (struct nonce_position){position, cursor->time + cursor->ntime_offset - rolling_time(job)};
    *count = (uint32_t)more + 1;
    cursor->used += *count;
    allocator->granted += *count;
    return CLAIM_GRANTED;
}

enum claim nonces_claim(struct nonce_allocator *allocator, const struct job *job, double now,
                        struct nonce_position *start, uint32_t *count)
{
    uv_mutex_lock(&allocator->lock);
    enum claim claim =
        job == allocator->job && !job->withdrawn ? take_range(allocator, now, start, count) : CLAIM_OUTDATED;
    uv_mutex_unlock(&allocator->lock);
    return claim;
}

uint64_t nonces_generation(struct nonce_allocator *allocator)
{
    uv_mutex_lock(&allocator->lock);
    uint64_t generation = allocator->generation;
    uv_mutex_unlock(&allocator->lock);
    return generation;
}

void nonces_wait(struct nonce_allocator *allocator, uint64_t generation, double seconds)
{
    uv_mutex_lock(&allocator->lock);
    if (allocator->generation == generation)
        wait_at_most(&allocator->changed, &allocator->lock, seconds);
    uv_mutex_unlock(&allocator->lock);
}

void nonces_wake(struct nonce_allocator *allocator)
{
    uv_mutex_lock(&allocator->lock);
    next_generation(allocator);
    uv_mutex_unlock(&allocator->lock);
}
