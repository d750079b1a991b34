// `adit devices`: what --devices can name.
#include <time.h>

#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/health/strikes.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"

static struct strikes strikes_of(const struct config *config, const struct device *device)
{
    struct strikes strikes = {0};
    struct error error;
    if (device->is_gpu && *config->state_dir &&
        !strikes_load(&strikes, config->state_dir, device->uuid, time(NULL), &error))
        log_warning("%s: %s", device->label, error.text);
    return strikes;
}

static json_t *describe(const struct device *device, unsigned strikes, int64_t benched)
{
    json_t *object = json_pack("{s:s,s:s,s:I}", "device", device->label, "name", device->name, "memory_mib",
                               (json_int_t)(device->memory_bytes / MIB));
    json_object_update_new(object, device->is_gpu
                                       ? json_pack("{s:s,s:s,s:s,s:i,s:i,s:I}", "pci", device->pci, "uuid",
                                                   device->uuid, "chip", device->chip, "capability",
                                                   device->capability, "strikes", (int)strikes,
                                                   "benched_seconds", (json_int_t)benched)
                                       : json_pack("{s:i}", "threads", (int)device->threads));
    return object;
}

static void print_row(const struct device *device, unsigned strikes, int64_t benched)
{
    printf("%-6s %-12s %7zu MiB  %s", device->label, device->pci, device->memory_bytes / MIB, device->name);
    if (device->is_gpu)
        printf(", %s, %s", device->chip, device->uuid);
    if (benched)
        printf("; benched for %s more", duration_text((double)benched).text);
    else if (strikes)
        printf("; %u strike%s in a row", strikes, strikes == 1 ? "" : "s");
    putchar('\n');
}

int command_devices(const struct config *config)
{
    struct device_list list;
    struct error error;
    const struct device cpu = devices_cpu(0);
    bool any = devices_list_gpus(config, &list, &error);
    json_t *array = config->json ? json_array() : NULL;
    for (size_t i = 0; i <= list.count; i++) {
        const struct device *device = i < list.count ? &list.devices[i] : &cpu;
        if (i < list.count && list.missing[i]) {
            log_warning("%s %s: %s", device_title(device).text,
                        list.unusable[i] ? "cannot be used" : "is lost", list.reasons[i]);
            continue;
        }
        struct strikes strikes = strikes_of(config, device);
        int64_t benched = strikes_benched_seconds(&strikes, time(NULL));
        if (array)
            json_array_append_new(array, describe(device, strikes.in_a_row, benched));
        else
            print_row(device, strikes.in_a_row, benched);
    }
    if (array)
        print_json(json_pack("{s:o}", "devices", array));
    if (!any)
        log_error("%s", error.text);
    return any ? EXIT_DONE : EXIT_DEVICE;
}
