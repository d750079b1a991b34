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
    uint64_t posted_in; // the edition; 0 for a cursor never used
    uint64_t start, used;

    // Where the header's time rolls: the latest that a pool gave, when it came, and the seconds added since.
    uint32_t time;
    double time_came;
    uint32_t lap;
};

struct board {
    uv_mutex_t lock;
    uv_cond_t changed;
    struct board_rules rules;
    uint64_t edition, granted;
    struct job *job;
    double posted_at;
    struct cursor *cursor; // the job's
    bool ran_out;
    struct cursor cursors[CURSORS];
};

struct board *board_create(struct board_rules rules)
{
    struct board *board = must(calloc(1, sizeof *board));
    lock_init(&board->lock, &board->changed);
    board->rules = rules;
    return board;
}

void board_destroy(struct board *board)
{
    job_release(board->job);
    lock_destroy(&board->lock, &board->changed);
    free(board);
}

static uint32_t rolling_time(const struct job *job)
{
    return job->coinbase.bytes ? load_le32(job->puzzle.header + BITCOIN_TIME_AT) : 0;
}

// The work's own cursor, or else a new one in place of the one that was posted longest ago.
static struct cursor *find_cursor(struct board *board, const struct job *job,
                                  const struct hash256 *fingerprint, double now)
{
    struct cursor *oldest = board->cursors;
    for (struct cursor *cursor = board->cursors; cursor < board->cursors + CURSORS; cursor++) {
        if (cursor->posted_in && memcmp(&cursor->fingerprint, fingerprint, sizeof *fingerprint) == 0)
            return cursor;
        if (cursor->posted_in < oldest->posted_in)
            oldest = cursor;
    }
    uint64_t start = 0;
    if (!board->rules.from_zero)
        randombytes_buf(&start, sizeof start);
    *oldest = (struct cursor){
        .fingerprint = *fingerprint,
        .start = (start & job_last_position(job)) / START_ALIGNMENT * START_ALIGNMENT,
        .time = rolling_time(job),
        .time_came = now,
    };
    return oldest;
}

static void next_edition(struct board *board)
{
    board->edition++;
    uv_cond_broadcast(&board->changed);
}

void board_post(struct board *board, struct job *job, double now)
{
    struct hash256 fingerprint = job ? job_fingerprint(job) : (struct hash256){0};
    uv_mutex_lock(&board->lock);
    struct job *old = board->job;
    board->job = job_retain(job);
    board->posted_at = now;
    board->ran_out = false;
    next_edition(board);
    if (job) {
        struct cursor *cursor = board->cursor = find_cursor(board, job, &fingerprint, now);
        cursor->posted_in = board->edition;
        if (rolling_time(job) > cursor->time + cursor->lap) {
            cursor->time = rolling_time(job);
            cursor->time_came = now;
            cursor->lap = 0;
            cursor->used = 0;
        }
    }
    uv_mutex_unlock(&board->lock);
    job_release(old);
}

struct job *board_job(struct board *board)
{
    uv_mutex_lock(&board->lock);
    struct job *job = job_retain(board->job);
    uv_mutex_unlock(&board->lock);
    return job;
}

double board_posted_at(struct board *board)
{
    uv_mutex_lock(&board->lock);
    double posted_at = board->posted_at;
    uv_mutex_unlock(&board->lock);
    return posted_at;
}

static enum claim take_range(struct board *board, double now, struct spot *spot, uint32_t *count)
{
    const struct job *job = board->job;
    struct cursor *cursor = board->cursor;
    uint64_t last = job_last_position(job), limit = board->rules.limit;
    // The header's time never runs ahead of the pool's clock.
    if (cursor->used > last && job->coinbase.bytes && cursor->lap + 1 <= now - cursor->time_came) {
        cursor->lap++;
        cursor->used = 0;
    }
    if (cursor->used > last || (limit && board->granted == limit)) {
        bool known = board->ran_out;
        board->ran_out = true;
        return known ? CLAIM_EMPTY : CLAIM_RAN_OUT;
    }

    uint64_t position = (cursor->start + cursor->used) & last;
    uint64_t more = LESSER(*count - 1, last - cursor->used); // one less than the count, which cannot overflow
    more = LESSER(more, LESSER(last, position | UINT32_MAX) - position);
    if (limit)
        more = LESSER(more, limit - board->granted - 1);
    *spot = (struct spot){position, cursor->time + cursor->lap - rolling_time(job)};
    *count = (uint32_t)more + 1;
    cursor->used += *count;
    board->granted += *count;
    return CLAIM_GRANTED;
}

enum claim board_claim(struct board *board, const struct job *job, double now, struct spot *spot,
                       uint32_t *count)
{
    uv_mutex_lock(&board->lock);
    enum claim claim =
        job == board->job && !job->withdrawn ? take_range(board, now, spot, count) : CLAIM_OUTDATED;
    uv_mutex_unlock(&board->lock);
    return claim;
}

uint64_t board_edition(struct board *board)
{
    uv_mutex_lock(&board->lock);
    uint64_t edition = board->edition;
    uv_mutex_unlock(&board->lock);
    return edition;
}

void board_wait(struct board *board, uint64_t edition, double seconds)
{
    uv_mutex_lock(&board->lock);
    if (board->edition == edition)
        wait_at_most(&board->changed, &board->lock, seconds);
    uv_mutex_unlock(&board->lock);
}

void board_wake(struct board *board)
{
    uv_mutex_lock(&board->lock);
    next_edition(board);
    uv_mutex_unlock(&board->lock);
}
