// A CPU search that lasts until it is cancelled, in place of those that take gigabytes and many seconds.
#include "gpu/host/parallel.h"
#include "tests/standins/standins.h"

static void doze(struct host_solver *host, uint32_t task, unsigned thread)
{
    (void)host;
    (void)task;
    (void)thread;
    uv_sleep(5);
}

static void search(struct host_solver *host)
{
    parallel_run(host, UINT32_MAX, doze);
}

static struct solver *create(const struct solver_setup *setup, struct error *error)
{
    return host_create(sizeof(struct host_solver), setup, 0, search, error);
}

const struct solver_ops endless_search = HOST_SOLVER_OPS(create, host_destroy);
