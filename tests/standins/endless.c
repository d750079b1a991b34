// A CPU search that lasts until it is cancelled, in place of those that take gigabytes and many seconds.
#include "gpu/host/parallel.h"
#include "tests/standins/standins.h"

static void doze(struct team *team, uint32_t task, unsigned thread)
{
    (void)team;
    (void)task;
    (void)thread;
    uv_sleep(5);
}

static void search(struct team *team)
{
    team_run(team, UINT32_MAX, doze);
}

static struct solver *create(const struct solver_setup *setup, struct error *error)
{
    return team_create(sizeof(struct team), setup, 0, search, error);
}

const struct solver_ops endless_search = {create, team_queue, team_collect, team_destroy};
