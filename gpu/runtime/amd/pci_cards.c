#include "gpu/runtime/amd/pci_cards.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/runtime/hwmon.h"
#include "gpu/runtime/sysfs.h"

#define COMPUTE_NODES "/sys/class/kfd/kfd/topology/nodes"

// What the compute driver, KFD, says of a CPU or a card. The runtime reads the same file.
struct node {
    unsigned long long simd_count, domain, location_id, unique_id, drm_render_minor;
};

static bool read_node(int number, struct node *node)
{
    char path[PATH_MAX], line[128];
    snprintf(path, sizeof path, "%s" COMPUTE_NODES "/%d/properties", system_root(), number);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    *node = (struct node){0};
    while (fgets(line, sizeof line, file)) {
        char *value = line;
        const char *key = strsep(&value, " ");
#define READ_PROPERTY(name)                                                                                  \
    if (value && !strcmp(key, #name))                                                                        \
    node->name = strtoull(value, NULL, 10)
        READ_PROPERTY(simd_count);
        READ_PROPERTY(domain);
        READ_PROPERTY(location_id);
        READ_PROPERTY(unique_id);
        READ_PROPERTY(drm_render_minor);
    }
    fclose(file);
    return true;
}

// Fails where the compute driver has not taken the card. An id that two cards share is given as none, 0.
static bool find_node(const char *pci, struct node *found)
{
    struct node nodes[2 * DEVICES_MAX];
    int count = 0, own = -1;
    for (; count < (int)COUNT_OF(nodes) && read_node(count, &nodes[count]); count++) {
        unsigned place = (unsigned)nodes[count].location_id;
        char address[32];
        snprintf(address, sizeof address, "%04llx:%02x:%02x.%x", nodes[count].domain, place >> 8,
                 place >> 3 & 31, place & 7);
        if (nodes[count].simd_count && !strcmp(address, pci))
            own = count;
    }
    if (own < 0)
        return false;
    *found = nodes[own];
    for (int other = 0; other < count; other++)
        if (other != own && nodes[other].unique_id == found->unique_id)
            found->unique_id = 0;
    return true;
}

bool amd_card_runtime_name(const char *pci, char name[AMD_RUNTIME_NAME_SIZE])
{
    struct node node;
    if (!find_node(pci, &node) || !node.unique_id)
        return false;
    snprintf(name, AMD_RUNTIME_NAME_SIZE, "GPU-%016llx", node.unique_id);
    return true;
}

static bool check_device_file(const char *name, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", system_root(), name);
    if (access(path, R_OK | W_OK) == 0)
        return true;
    return fail_as(error, ERROR_UNSUPPORTED, "found no access to %s (%s); an AMD card needs it: %s", name,
                   strerror(errno),
                   errno == ENOENT
                       ? "use a kernel whose amdgpu driver has KFD, or pass the file to the container"
                       : "add this user to the groups render and video, and log in again");
}

bool amd_card_check_access(const char *pci, struct error *error)
{
    if (!check_device_file("/dev/kfd", error))
        return false;
    struct node node;
    if (!find_node(pci, &node))
        return fail_as(
            error, ERROR_UNSUPPORTED,
            "found that the compute driver has not taken this card; it may need PCIe atomics or newer "
            "firmware: see the kfd lines in `journalctl -k`, then update the firmware or try another "
            "slot");
    char render_file[64];
    snprintf(render_file, sizeof render_file, "/dev/dri/renderD%llu", node.drm_render_minor);
    return check_device_file(render_file, error);
}

// Polaris 10, 11 and 12, the RX 580 2048SP, and Vega M, which is a Polaris in spite of its name.
static bool is_polaris(unsigned id)
{
    return (id >= 0x67c0 && id <= 0x67ff) || (id >= 0x6980 && id <= 0x699f) || id == 0x6fdf ||
           (id >= 0x694c && id <= 0x694f);
}

static bool has_amdgpu_driver(const char *pci)
{
    char facts[512];
    return sysfs_read(pci, "uevent", facts, sizeof facts) && strstr(facts, "DRIVER=amdgpu\n");
}

// glob sorts the folders by name, which is PCI order.
static bool find_address(struct device *gpu)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s" PCI_DEVICES "/*", system_root());
    glob_t folders;
    glob(pattern, 0, NULL, &folders);
    int place = 0;
    for (size_t i = 0; i < folders.gl_pathc && !*gpu->pci; i++) {
        const char *pci = basename(folders.gl_pathv[i]);
        if (has_amdgpu_driver(pci) && place++ == gpu->ordinal)
            snprintf(gpu->pci, sizeof gpu->pci, "%s", pci);
    }
    globfree(&folders);
    return *gpu->pci && has_amdgpu_driver(gpu->pci);
}

enum gpu_presence amd_card_find(struct device *gpu, struct error *error)
{
    if (!find_address(gpu)) {
        fail_as(error, ERROR_UNSUPPORTED,
                "found no AMD card%s%s; one needs the amdgpu driver: check `lspci -k` and `journalctl -k`",
                *gpu->pci ? " at " : "", gpu->pci);
        return GPU_ABSENT;
    }
    double id = sysfs_number(gpu->pci, "device");
    unsigned device_id = isnan(id) ? 0 : (unsigned)id;
    snprintf(gpu->name, sizeof gpu->name, "AMD card 1002:%04x", device_id);
    if (!amd_card_runtime_name(gpu->pci, gpu->uuid))
        snprintf(gpu->uuid, sizeof gpu->uuid, "PCI-%s", gpu->pci);
    // Only a GPU that is part of a CPU has a sensor for the north bridge's voltage.
    char label[16];
    gpu->is_integrated =
        sysfs_read(gpu->pci, HWMON("in1_label"), label, sizeof label) && !strcmp(label, "vddnb");
    if (!is_polaris(device_id))
        return GPU_PRESENT;
    fail_as(
        error, ERROR_UNSUPPORTED,
        "found a Polaris card (RX 400 or 500), which AMD's current OpenCL does not drive; adit needs Vega or "
        "newer: leave this card out with --devices, or give it to another miner");
    return GPU_BROKEN;
}
