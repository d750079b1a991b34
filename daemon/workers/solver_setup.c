#include "daemon/workers/solver_setup.h"

#include "daemon/system/log.h"

static bool never(void *context)
{
    (void)context;
    return false;
}

static void say_to_log(void *device, const char *text)
{
    log_info("%s: %s", ((const struct device *)device)->label, text);
}

struct solver_setup solver_setup_for(const struct config *config, const struct device *device)
{
    return (struct solver_setup){
        .device = device,
        .layout = *config->layout ? config->layout : NULL,
        .memory_limit = config->max_memory_mib * MIB,
        .shared_limit = config->max_shared_memory_kib * 1024,
        .cancelled = never,
        .say = say_to_log,
        .context = (void *)device,
    };
}
