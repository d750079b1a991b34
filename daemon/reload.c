#include "daemon/reload.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/system/process.h"

static bool has_same_workers(const struct config *a, const struct config *b)
{
    return a->stratum.algo == b->stratum.algo && a->device_count == b->device_count &&
           memcmp(a->devices, b->devices, a->device_count * sizeof *a->devices) == 0 &&
           strcmp(a->layout, b->layout) == 0 && a->max_memory_mib == b->max_memory_mib &&
           a->max_shared_memory_kib == b->max_shared_memory_kib;
}

static void read_settings(uv_work_t *work)
{
    struct reload *reload = work->data;
    struct config *config = must(calloc(1, sizeof *config));
    struct device_list list;
    int argc;
    char *const *argv = process_arguments(&argc);
    bool usable = config_read(config, argc, argv, &reload->error);
    reload->needs_restart = usable && !has_same_workers(config, reload->old);
    if (reload->needs_restart)
        usable = devices_choose(config, config->stratum.algo, &list, &reload->error) == EXIT_DONE;
    if (!usable)
        free(config);
    reload->config = usable ? config : NULL;
}

static void hand_over(uv_work_t *work, int status)
{
    (void)status;
    struct reload *reload = work->data;
    reload->done(reload);
}

void reload_start(uv_loop_t *loop, struct reload *reload)
{
    reload->work.data = reload;
    uv_queue_work(loop, &reload->work, read_settings, hand_over);
}
