// `adit devices`: what --devices can name.
#include "daemon/devices.h"
#include "daemon/commands.h"
#include "daemon/log.h"
#include "daemon/text.h"

static json_t *describe(const struct device *device)
{
    json_t *object = json_pack("{s:s,s:s,s:I}", "device", device->label, "name", device->name, "memory_mib",
                               (json_int_t)(device->memory_bytes / MIB));
    json_object_update_new(object, device->is_gpu ? json_pack("{s:s,s:s,s:i}", "pci", device->pci, "uuid",
                                                              device->uuid, "capability", device->capability)
                                                  : json_pack("{s:i}", "threads", (int)device->threads));
    return object;
}

static void print_row(const struct device *device)
{
    printf("%-6s %-12s %7zu MiB  %s", device->label, device->pci, device->memory_bytes / MIB, device->name);
    if (device->is_gpu)
        printf(", sm_%d, %s", device->capability, device->uuid);
    putchar('\n');
}

int command_devices(const struct config *config)
{
    const struct device *gpus, cpu = devices_cpu(0);
    struct error error;
    size_t count = devices_gpus(&gpus, &error);
    json_t *array = config->json ? json_array() : NULL;
    for (size_t i = 0; i <= count; i++) {
        const struct device *device = i < count ? &gpus[i] : &cpu;
        if (array)
            json_array_append_new(array, describe(device));
        else
            print_row(device);
    }
    if (array)
        print_json(json_pack("{s:o}", "devices", array));
    if (!count)
        log_error("%s", error.text);
    return count ? EXIT_DONE : EXIT_DEVICE;
}
