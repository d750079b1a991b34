// The job board: the loop's thread posts the current job, and workers claim ranges of it. No range is given
// out twice for the same work, even where a pool sends that work again under another id.
#pragma once

#include "gpu/pow/job.h"

struct board_rules {
    bool from_zero; // otherwise each work starts at a random position
    uint64_t limit; // the positions to give out in all; 0 for no limit
};

enum claim {
    CLAIM_GRANTED,
    CLAIM_OUTDATED, // the job is withdrawn, or no longer the current one
    CLAIM_RAN_OUT,  // the first refusal for lack of positions since the job was posted
    CLAIM_EMPTY,    // any later one; a job whose time rolls has more each second
};

struct board *board_create(struct board_rules rules);
void board_destroy(struct board *board);

// Takes a reference of its own; NULL for no job. `now` is in seconds, here and below.
void board_post(struct board *board, struct job *job, double now);

// A reference to the current job, or NULL.
struct job *board_job(struct board *board);

// The `now` of the latest post.
double board_posted_at(struct board *board);

// Lowers `count` to what it grants. A range never carries out of its low 32 bits.
enum claim board_claim(struct board *board, const struct job *job, double now, struct spot *spot,
                       uint32_t *count);

// Each post and each wake is a new edition. A worker notes the edition before it looks for something to do,
// and if there is nothing waits for the next one.
uint64_t board_edition(struct board *board);
void board_wait(struct board *board, uint64_t edition, double seconds);
void board_wake(struct board *board);
