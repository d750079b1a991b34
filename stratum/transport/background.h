// Runs a call that may block, such as a lookup or a write to disk, on a thread of its own. libuv's thread
// pool would not do: it runs only two lookups at a time, and the process cannot exit while one of its calls
// hangs.
#pragma once

#include <uv.h>

#include "gpu/base/error.h"

struct background_call {
    void (*work)(void *data);    // on the new thread
    void (*done)(void *data);    // on the loop, afterwards; NULL where nobody waits
    void (*release)(void *data); // last, on either thread
    void *data;
};

// Fails where no thread can be had; the data is still released. Without `done`, the result serves only to
// tell success from failure.
struct background *background_start(uv_loop_t *loop, const struct background_call *call, struct error *error);

// Only before `done` has come, which it then never does. The work itself runs to its end.
void background_cancel(struct background *background);
