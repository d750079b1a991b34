#include "tests/daemon/simulated_clock.h"

#include <dlfcn.h>
#include <math.h>
#include <uv.h>

double simulated_now;

uint64_t uv_hrtime(void)
{
    struct timespec real;
    clock_gettime(CLOCK_MONOTONIC, &real);
    return simulated_now ? (uint64_t)ceil(simulated_now * 1e9)
                         : (uint64_t)real.tv_sec * 1000000000 + real.tv_nsec;
}

int uv_cond_timedwait(uv_cond_t *cond, uv_mutex_t *mutex, uint64_t timeout)
{
    if (!simulated_now)
        return ((__typeof__(uv_cond_timedwait) *)dlsym(RTLD_NEXT, "uv_cond_timedwait"))(cond, mutex, timeout);
    simulated_now += (double)timeout / 1e9;
    return UV_ETIMEDOUT;
}
