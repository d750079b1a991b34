#pragma once

#include <uv.h>

// Seconds on the monotonic clock. Any thread may call it.
static inline double clock_now(void)
{
    return (double)uv_hrtime() * 1e-9;
}
