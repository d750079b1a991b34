// Threads and locks that the program cannot do without: as with `must`, a failure aborts.
#pragma once

#include <uv.h>

#include "gpu/pow/error.h"

static inline void thread_start(uv_thread_t *thread, void (*run)(void *), void *argument)
{
    must(uv_thread_create(thread, run, argument) == 0 ? thread : NULL);
}

static inline void lock_init(uv_mutex_t *lock, uv_cond_t *condition)
{
    must(uv_mutex_init(lock) == 0 && uv_cond_init(condition) == 0 ? lock : NULL);
}

static inline void lock_destroy(uv_mutex_t *lock, uv_cond_t *condition)
{
    uv_cond_destroy(condition);
    uv_mutex_destroy(lock);
}
