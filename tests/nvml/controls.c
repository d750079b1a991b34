// The stand-in's settings. Each is a file beside the card's own, which a test reads to see what adit has set:
//
//     UUID.power    UUID.persistence    UUID.core-lock    UUID.memory-lock
//     UUID.fan0     UUID.fan1           UUID.core-offset  UUID.memory-offset
//
// Without its file, a setting has its default: 220 W, and otherwise 0, which for a fan is the driver's
// control. With a file UUID.NAME.refuse the driver refuses to set it, and with UUID.NAME.ignore it only
// pretends to. The ranges are 100 to 240 W, 210 to 2100 MHz for the core, -200 to 300 MHz and -2000 to 3000
// MHz for the offsets, and 30 to 100% for the fans. The memory's clocks are 7001, 5001, 810 and 405 MHz.
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/runtime/nvml_control_calls.h"

// With NVIDIA's header, the compiler rejects any call that adit declares otherwise than NVIDIA does.
#if __has_include(<nvml.h>)
#include <nvml.h>
_Static_assert(FAN_POLICY_IS_MANUAL == NVML_FAN_POLICY_MANUAL, "the manual fan policy");
_Static_assert((int)CALL_IS_MISSING == NVML_ERROR_FUNCTION_NOT_FOUND, "the error for a missing function");
#else
typedef struct nvml_card *nvmlDevice_t;
typedef enum { NVML_SUCCESS, NVML_ERROR_INVALID_ARGUMENT = 2, NVML_ERROR_NOT_SUPPORTED } nvmlReturn_t;
nvmlReturn_t nvmlDeviceGetPowerUsage(nvmlDevice_t card, unsigned *milliwatts);
#endif

#define DECLARE(name, ...) nvmlReturn_t nvmlDevice##name(nvmlDevice_t card, ##__VA_ARGS__);
NVML_CONTROL_CALLS(DECLARE)

enum { FANS = 2 };

struct path {
    char text[PATH_MAX + 64];
};

// A handle points to the path of the card's file.
static struct path path_of(nvmlDevice_t card, const char *name, const char *suffix)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s.%s%s", (const char *)card, name, suffix);
    return path;
}

static nvmlReturn_t get(nvmlDevice_t card, const char *name, int fallback, void *value)
{
    char line[32] = "";
    FILE *file = fopen(path_of(card, name, "").text, "re");
    *(int *)value = file && fgets(line, sizeof line, file) ? (int)strtol(line, NULL, 10) : fallback;
    if (file)
        fclose(file);
    return NVML_SUCCESS;
}

static nvmlReturn_t set(nvmlDevice_t card, const char *name, long value, long least, long most)
{
    if (value < least || value > most)
        return NVML_ERROR_INVALID_ARGUMENT;
    if (access(path_of(card, name, ".refuse").text, F_OK) == 0)
        return NVML_ERROR_NOT_SUPPORTED;
    if (access(path_of(card, name, ".ignore").text, F_OK) == 0)
        return NVML_SUCCESS;
    struct path draft = path_of(card, name, ".draft");
    FILE *file = fopen(draft.text, "we");
    if (!file)
        return NVML_ERROR_NOT_SUPPORTED;
    fprintf(file, "%ld", value);
    fclose(file);
    rename(draft.text, path_of(card, name, "").text);
    return NVML_SUCCESS;
}

// Asking for a reading first makes a card that hangs do so here too.
static nvmlReturn_t give_range(nvmlDevice_t card, void *least, int least_value, void *most, int most_value)
{
    nvmlDeviceGetPowerUsage(card, &(unsigned){0});
    *(int *)least = least_value;
    *(int *)most = most_value;
    return NVML_SUCCESS;
}

static nvmlReturn_t give_list(unsigned *count, unsigned *mhz, const unsigned *list, unsigned length)
{
    memcpy(mhz, list, length * sizeof *list);
    *count = length;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPersistenceMode(nvmlDevice_t card, unsigned *mode)
{
    return get(card, "persistence", 0, mode);
}

nvmlReturn_t nvmlDeviceSetPersistenceMode(nvmlDevice_t card, unsigned mode)
{
    return set(card, "persistence", mode, 0, 1);
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimitConstraints(nvmlDevice_t card, unsigned *least, unsigned *most)
{
    return give_range(card, least, 100000, most, 240000);
}

nvmlReturn_t nvmlDeviceGetPowerManagementLimit(nvmlDevice_t card, unsigned *milliwatts)
{
    return get(card, "power", 220000, milliwatts);
}

nvmlReturn_t nvmlDeviceSetPowerManagementLimit(nvmlDevice_t card, unsigned milliwatts)
{
    return set(card, "power", milliwatts, 100000, 240000);
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t card, unsigned *count, unsigned *mhz)
{
    (void)card;
    return give_list(count, mhz, (unsigned[]){7001, 5001, 810, 405}, 4);
}

nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t card, unsigned memory_mhz, unsigned *count,
                                                  unsigned *mhz)
{
    (void)card;
    return give_list(count, mhz, (unsigned[]){memory_mhz > 405 ? 2100 : 420, 210}, 2);
}

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t card, unsigned least, unsigned most)
{
    return set(card, "core-lock", most, least, least);
}

nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t card)
{
    return set(card, "core-lock", 0, 0, 0);
}

nvmlReturn_t nvmlDeviceSetMemoryLockedClocks(nvmlDevice_t card, unsigned least, unsigned most)
{
    return set(card, "memory-lock", most, least, least);
}

nvmlReturn_t nvmlDeviceResetMemoryLockedClocks(nvmlDevice_t card)
{
    return set(card, "memory-lock", 0, 0, 0);
}

nvmlReturn_t nvmlDeviceGetGpcClkMinMaxVfOffset(nvmlDevice_t card, int *least, int *most)
{
    return give_range(card, least, -200, most, 300);
}

nvmlReturn_t nvmlDeviceGetGpcClkVfOffset(nvmlDevice_t card, int *mhz)
{
    return get(card, "core-offset", 0, mhz);
}

nvmlReturn_t nvmlDeviceSetGpcClkVfOffset(nvmlDevice_t card, int mhz)
{
    return set(card, "core-offset", mhz, -200, 300);
}

nvmlReturn_t nvmlDeviceGetMemClkMinMaxVfOffset(nvmlDevice_t card, int *least, int *most)
{
    return give_range(card, least, -2000, most, 3000);
}

nvmlReturn_t nvmlDeviceGetMemClkVfOffset(nvmlDevice_t card, int *mhz)
{
    return get(card, "memory-offset", 0, mhz);
}

nvmlReturn_t nvmlDeviceSetMemClkVfOffset(nvmlDevice_t card, int mhz)
{
    return set(card, "memory-offset", mhz, -2000, 3000);
}

nvmlReturn_t nvmlDeviceGetNumFans(nvmlDevice_t card, unsigned *count)
{
    return get(card, "fans", FANS, count);
}

nvmlReturn_t nvmlDeviceGetMinMaxFanSpeed(nvmlDevice_t card, unsigned *least, unsigned *most)
{
    return give_range(card, least, 30, most, 100);
}

nvmlReturn_t nvmlDeviceGetTargetFanSpeed(nvmlDevice_t card, unsigned fan, unsigned *percent)
{
    return get(card, fan ? "fan1" : "fan0", 0, percent);
}

nvmlReturn_t nvmlDeviceGetFanControlPolicy_v2(nvmlDevice_t card, unsigned fan, unsigned *policy)
{
    nvmlReturn_t result = nvmlDeviceGetTargetFanSpeed(card, fan, policy);
    *policy = *policy ? FAN_POLICY_IS_MANUAL : 0;
    return result;
}

nvmlReturn_t nvmlDeviceSetFanSpeed_v2(nvmlDevice_t card, unsigned fan, unsigned percent)
{
    return set(card, fan ? "fan1" : "fan0", percent, 30, 100);
}

nvmlReturn_t nvmlDeviceSetDefaultFanSpeed_v2(nvmlDevice_t card, unsigned fan)
{
    return set(card, fan ? "fan1" : "fan0", 0, 0, 0);
}
