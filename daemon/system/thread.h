// Threads and locks that the program cannot do without: as with `must`, a failure aborts.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#include "gpu/base/error.h"

// Aborts if `result`, which a call to libuv returned, is an error.
static inline void must_make(const char *thing, int result)
{
    if (result < 0) {
        fprintf(stderr, "adit: cannot make %s: %s\n", thing, uv_strerror(result));
        abort();
    }
}

static inline void thread_start(uv_thread_t *thread, void (*run)(void *), void *argument)
{
    must_make("a thread", uv_thread_create(thread, run, argument));
}

static inline void lock_init(uv_mutex_t *lock, uv_cond_t *condition)
{
    must_make("a lock", uv_mutex_init(lock));
    must_make("a condition variable", uv_cond_init(condition));
}

// May return early, as any wait on a condition may.
static inline void wait_at_most(uv_cond_t *condition, uv_mutex_t *held, double seconds)
{
    if (seconds > 0)
        uv_cond_timedwait(condition, held, (uint64_t)(seconds * 1e9));
}

static inline void lock_destroy(uv_mutex_t *lock, uv_cond_t *condition)
{
    uv_cond_destroy(condition);
    uv_mutex_destroy(lock);
}
