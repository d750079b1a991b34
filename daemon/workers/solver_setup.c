#include "daemon/workers/solver_setup.h"

#include <string.h>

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

struct solver_settings solver_settings_for(const struct config *config, const struct device *device)
{
    struct solver_settings settings = {.memory_limit = config->max_memory_mib * MIB};
    if (device->is_gpu) {
        memcpy(settings.layout, card_settings_for(config, device).layout, sizeof settings.layout);
        settings.shared_limit = config->max_shared_memory_kib * 1024;
    }
    return settings;
}

bool solver_settings_equal(const struct solver_settings *a, const struct solver_settings *b)
{
    return strcmp(a->layout, b->layout) == 0 && a->memory_limit == b->memory_limit &&
           a->shared_limit == b->shared_limit;
}

void solver_settings_apply(const struct solver_settings *settings, struct solver_setup *setup)
{
    setup->layout = *settings->layout ? settings->layout : NULL;
    setup->memory_limit = settings->memory_limit;
    setup->shared_limit = settings->shared_limit;
}

struct solver_setup solver_setup_for(const struct solver_settings *settings, const struct device *device)
{
    struct solver_setup setup = {
        .device = device, .cancelled = never, .say = say_to_log, .context = (void *)device};
    solver_settings_apply(settings, &setup);
    return setup;
}
