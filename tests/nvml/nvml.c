// A stand-in for libnvidia-ml.so.1. Its cards are files in the folder $ADIT_NVML, each named by a UUID or a
// PCI address and read afresh at every call, so a test changes a reading by replacing a file:
//
//     65 180500 40    degrees, milliwatts and the fan's percent; -1 for one that the card does not tell
//                     More readings may follow, as NAME=NUMBER: core, memory (MHz), limit (milliwatts),
//                     generation, lanes, throttle (NVML's bits) and memory_celsius
//     hang            no call about this card ever returns
//     lost            the card has fallen off the bus
//
// Without the folder, NVML fails to start as it does without a driver.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/runtime/nvml_calls.h"
#include "tests/nvml/card.h"

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6, DRIVER_NOT_LOADED = 9, GPU_IS_LOST = 15 };

struct nvml_card {
    char path[PATH_MAX];
};

nvml_plain_call nvmlInit_v2, nvmlShutdown;
nvml_explain_call nvmlErrorString;
nvml_find_call nvmlDeviceGetHandleByUUID, nvmlDeviceGetHandleByPciBusId_v2;
nvml_temperature_call nvmlDeviceGetTemperature;
nvml_value_call nvmlDeviceGetPowerUsage, nvmlDeviceGetFanSpeed, nvmlDeviceGetEnforcedPowerLimit,
    nvmlDeviceGetCurrPcieLinkGeneration, nvmlDeviceGetCurrPcieLinkWidth;
nvml_clock_call nvmlDeviceGetClockInfo;
nvml_bits_call nvmlDeviceGetCurrentClocksThrottleReasons;
nvml_version_call nvmlSystemGetDriverVersion;

int nvmlInit_v2(void)
{
    const char *folder = getenv("ADIT_NVML");
    return folder && access(folder, F_OK) == 0 ? NVML_SUCCESS : DRIVER_NOT_LOADED;
}

int nvmlShutdown(void)
{
    return NVML_SUCCESS;
}

const char *nvmlErrorString(int result)
{
    return result == NOT_SUPPORTED ? "Not Supported"
           : result == NOT_FOUND   ? "Not Found"
           : result == GPU_IS_LOST ? "GPU is lost"
                                   : "Driver Not Loaded";
}

// A handle lasts until its thread asks for another.
int nvmlDeviceGetHandleByUUID(const char *id, nvml_handle *card)
{
    static _Thread_local struct nvml_card found;
    snprintf(found.path, sizeof found.path, "%s/%s", getenv("ADIT_NVML"), id);
    *card = &found;
    return *id && access(found.path, F_OK) == 0 ? NVML_SUCCESS : NOT_FOUND;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *id, nvml_handle *card)
{
    return nvmlDeviceGetHandleByUUID(id, card);
}

enum { LINE_SIZE = 512 };

// `line` starts as zeros.
static int read_line(nvml_handle card, char line[LINE_SIZE])
{
    FILE *file = fopen(card->path, "re");
    if (!file)
        return GPU_IS_LOST;
    size_t size = fread(line, 1, LINE_SIZE - 1, file);
    fclose(file);
    while (strncmp(line, "hang", 4) == 0)
        pause();
    return !size || strncmp(line, "lost", 4) == 0 ? GPU_IS_LOST : NVML_SUCCESS;
}

int standin_read_named(void *card, const char *name, unsigned *value)
{
    char line[LINE_SIZE] = "", key[64];
    int result = read_line(card, line), length = snprintf(key, sizeof key, " %s=", name);
    const char *found = strstr(line, key);
    if (found)
        *value = (unsigned)strtoul(found + length, NULL, 0);
    return result == NVML_SUCCESS && !found ? NOT_SUPPORTED : result;
}

static int read_column(nvml_handle card, int column, unsigned *value)
{
    char line[LINE_SIZE] = "", *next = line;
    int result = read_line(card, line);
    if (result != NVML_SUCCESS)
        return result;
    long number = -1;
    for (int i = 0; i <= column; i++)
        number = strtol(next, &next, 10);
    *value = (unsigned)number;
    return number < 0 ? NOT_SUPPORTED : NVML_SUCCESS;
}

int nvmlDeviceGetTemperature(nvml_handle card, int sensor, unsigned *celsius)
{
    return sensor == NVML_TEMPERATURE_GPU ? read_column(card, 0, celsius) : NOT_SUPPORTED;
}

int nvmlDeviceGetPowerUsage(nvml_handle card, unsigned *value)
{
    return read_column(card, 1, value);
}

int nvmlDeviceGetFanSpeed(nvml_handle card, unsigned *value)
{
    return read_column(card, 2, value);
}

int nvmlDeviceGetEnforcedPowerLimit(nvml_handle card, unsigned *value)
{
    return standin_read_named(card, "limit", value);
}

int nvmlDeviceGetCurrPcieLinkGeneration(nvml_handle card, unsigned *value)
{
    return standin_read_named(card, "generation", value);
}

int nvmlDeviceGetCurrPcieLinkWidth(nvml_handle card, unsigned *value)
{
    return standin_read_named(card, "lanes", value);
}

int nvmlDeviceGetClockInfo(nvml_handle card, int clock, unsigned *mhz)
{
    return standin_read_named(card, clock == NVML_CLOCK_MEM ? "memory" : "core", mhz);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(nvml_handle card, unsigned long long *bits)
{
    unsigned value = 0;
    int result = standin_read_named(card, "throttle", &value);
    *bits = value;
    return result;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    snprintf(version, size, "570.00");
    return NVML_SUCCESS;
}
