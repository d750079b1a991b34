// Time as seconds in a double, for any thread.
#pragma once

#include <stdint.h>
#include <uv.h>

// Never steps back. Its zero means nothing.
static inline double clock_seconds(void)
{
    return (double)uv_hrtime() / 1e9;
}

// May return early, as any wait on a condition may.
static inline void wait_at_most(uv_cond_t *condition, uv_mutex_t *held, double seconds)
{
    if (seconds > 0)
        uv_cond_timedwait(condition, held, (uint64_t)(seconds * 1e9));
}
