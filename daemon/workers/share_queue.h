// The way of shares from the workers to the loop. It is bounded: a worker that finds it full waits.
#pragma once

#include <uv.h>

#include "gpu/pow/job.h"

enum { SHARE_QUEUE_SIZE = 128 };

// Each share wakes `wake`.
struct share_queue *share_queue_create(uv_async_t *wake);
void share_queue_destroy(struct share_queue *queue);

// Takes a reference of its own to the share's job. A closed queue drops the share.
void share_queue_put(struct share_queue *queue, const struct share *share);

// The oldest share, with its reference; false if there is none.
bool share_queue_take(struct share_queue *queue, struct share *share);

// After this nobody waits, and `wake` may be closed.
void share_queue_close(struct share_queue *queue);
