// The way of shares from the workers to the loop. It is bounded: a worker that finds it full waits.
#pragma once

#include <uv.h>

#include "gpu/pow/job.h"

enum { MAILBOX_SHARES = 128 };

// Each share wakes `wake`.
struct mailbox *mailbox_create(uv_async_t *wake);
void mailbox_destroy(struct mailbox *mailbox);

// Takes a reference of its own to the share's job. A closed mailbox drops the share.
void mailbox_put(struct mailbox *mailbox, const struct share *share);

// The oldest share, with its reference; false if there is none.
bool mailbox_take(struct mailbox *mailbox, struct share *share);

// After this nobody waits, and `wake` may be closed.
void mailbox_close(struct mailbox *mailbox);
