// The nonce allocator: the loop's thread posts the current job, and workers claim ranges of it. No range is
// given out twice for the same work, even where a pool sends that work again under another id.
#pragma once

#include "gpu/pow/job.h"

struct nonce_rules {
    bool from_zero; // otherwise each work starts at a random position
    uint64_t limit; // the positions to give out in all; 0 for no limit
};

enum claim {
    CLAIM_GRANTED,
    CLAIM_OUTDATED, // the job is withdrawn, or no longer the current one
    CLAIM_RAN_OUT,  // the first refusal for lack of positions since the job was posted
    CLAIM_EMPTY,    // any later one, or the limit is reached; a job whose time rolls has more each second
};

struct nonce_allocator *nonces_create(struct nonce_rules rules);
void nonces_destroy(struct nonce_allocator *allocator);

// Takes a reference of its own; NULL for no job. `now` is in seconds, here and below.
void nonces_post(struct nonce_allocator *allocator, struct job *job, double now);

// A reference to the current job, or NULL.
struct job *nonces_job(struct nonce_allocator *allocator);

// The `now` of the latest post.
double nonces_posted_at(struct nonce_allocator *allocator);

// Lowers `count` to what it grants. A range never carries out of its low 32 bits.
enum claim nonces_claim(struct nonce_allocator *allocator, const struct job *job, double now,
                        struct nonce_position *start, uint32_t *count);

// Each post and each wake is a new generation. A worker notes the generation before it looks for something to
// do, and if there is nothing waits for the next one.
uint64_t nonces_generation(struct nonce_allocator *allocator);
void nonces_wait(struct nonce_allocator *allocator, uint64_t generation, double seconds);
void nonces_wake(struct nonce_allocator *allocator);
