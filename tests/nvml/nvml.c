// A stand-in for libnvidia-ml.so.1. Its cards are files in the folder $ADIT_NVML, each named by a UUID or a
// PCI address and read afresh at every call, so a test changes a reading by replacing a file:
//
//     65 180500 40    degrees, milliwatts and the fan's percent; -1 for one that the card does not tell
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

enum { NOT_SUPPORTED = 3, NOT_FOUND = 6, DRIVER_NOT_LOADED = 9, GPU_IS_LOST = 15 };

struct nvml_card {
    char path[PATH_MAX];
};

nvml_plain_call nvmlInit_v2, nvmlShutdown;
nvml_explain_call nvmlErrorString;
nvml_find_call nvmlDeviceGetHandleByUUID, nvmlDeviceGetHandleByPciBusId_v2;
nvml_temperature_call nvmlDeviceGetTemperature;
nvml_value_call nvmlDeviceGetPowerUsage, nvmlDeviceGetFanSpeed;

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

static int read_column(nvml_handle card, int column, unsigned *value)
{
    char line[64] = "", *next = line;
    FILE *file = fopen(card->path, "re");
    if (!file)
        return GPU_IS_LOST;
    size_t size = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    while (strncmp(line, "hang", 4) == 0)
        pause();
    if (!size || strncmp(line, "lost", 4) == 0)
        return GPU_IS_LOST;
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
