#include "gpu/runtime/nvml.h"

#include <dlfcn.h>
#include <stdio.h>
#include <uv.h>

#include "gpu/runtime/nvml_fields.h"

// Written once, by `load`. The library is never unloaded: it has threads of its own, and one of ours may be
// stuck inside it.
static struct {
    void *library;
    nvml_plain_call *init;
    nvml_explain_call *explain;
    nvml_find_call *find_by_uuid, *find_by_pci;
    nvml_temperature_call *temperature;
    nvml_value_call *milliwatts, *fan_percent;
    bool started;
    struct error why_not;
} nvml;

void *nvml_function(const char *name)
{
    return dlsym(nvml.library, name);
}

const char *nvml_explain(int result)
{
    return nvml.explain(result);
}

static void load(void)
{
    nvml.library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    bool loaded = nvml.library && (nvml.init = nvml_function("nvmlInit_v2")) &&
                  (nvml.explain = nvml_function("nvmlErrorString")) &&
                  (nvml.find_by_uuid = nvml_function("nvmlDeviceGetHandleByUUID")) &&
                  (nvml.find_by_pci = nvml_function("nvmlDeviceGetHandleByPciBusId_v2")) &&
                  (nvml.temperature = nvml_function("nvmlDeviceGetTemperature")) &&
                  (nvml.milliwatts = nvml_function("nvmlDeviceGetPowerUsage")) &&
                  (nvml.fan_percent = nvml_function("nvmlDeviceGetFanSpeed"));
    if (!loaded) {
        fail(&nvml.why_not, "cannot load NVML, which comes with NVIDIA's driver: %s", dlerror());
        return;
    }
    int result = nvml.init();
    nvml.started = result == NVML_SUCCESS;
    if (!nvml.started)
        fail(&nvml.why_not, "NVML does not start: %s", nvml_explain(result));
}

bool nvml_start(struct error *error)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, load);
    if (!nvml.started)
        *error = nvml.why_not;
    return nvml.started;
}

bool nvml_find(const struct device *device, nvml_handle *card, struct error *error)
{
    if (!nvml_start(error))
        return false;
    int result = nvml.find_by_uuid(device->uuid, card);
    if (result != NVML_SUCCESS)
        result = nvml.find_by_pci(device->pci, card);
    if (result != NVML_SUCCESS)
        return fail(error, "NVML cannot find the card at %s: %s", device->pci, nvml_explain(result));
    return true;
}

// The calls from here on only explain a card's speed, so a driver may lack any of them.
static double read_value(nvml_handle card, const char *function)
{
    nvml_value_call *get = nvml_function(function);
    unsigned value;
    return get && get(card, &value) == NVML_SUCCESS ? (double)value : NAN;
}

static double read_clock(nvml_handle card, int clock)
{
    nvml_clock_call *get = nvml_function("nvmlDeviceGetClockInfo");
    unsigned mhz;
    return get && get(card, clock, &mhz) == NVML_SUCCESS ? (double)mhz : NAN;
}

static void read_throttles(nvml_handle card, struct reading *reading)
{
    // Driver 535 gave this call a new name. Older drivers lack that one, and newer ones keep both.
    nvml_bits_call *get = nvml_function("nvmlDeviceGetCurrentClocksThrottleReasons");
    unsigned long long bits;
    reading->tells_throttles = get && get(card, &bits) == NVML_SUCCESS;
    if (!reading->tells_throttles)
        return;
    if (bits & (NVML_THROTTLE_HARDWARE_THERMAL | NVML_THROTTLE_POWER_BRAKE))
        bits &= ~(unsigned long long)NVML_THROTTLE_HARDWARE;
    static const unsigned bits_of[THROTTLES] = {
        [THROTTLE_POWER_LIMIT] = NVML_THROTTLE_POWER_CAP,
        [THROTTLE_CLOCK_SETTING] = NVML_THROTTLE_CLOCK_SETTING,
        [THROTTLE_TEMPERATURE] = NVML_THROTTLE_DRIVER_THERMAL | NVML_THROTTLE_HARDWARE_THERMAL,
        [THROTTLE_POWER_BRAKE] = NVML_THROTTLE_POWER_BRAKE,
        [THROTTLE_HARDWARE] = NVML_THROTTLE_HARDWARE,
    };
    for (enum throttle throttle = 0; throttle < THROTTLES; throttle++)
        if (bits & bits_of[throttle])
            reading->throttles |= 1U << throttle;
}

static void read_details(nvml_handle card, struct reading *reading)
{
    reading->memory_celsius = nvml_memory_celsius(nvml_function("nvmlDeviceGetFieldValues"), card);
    reading->core_mhz = read_clock(card, NVML_CLOCK_GRAPHICS);
    reading->memory_mhz = read_clock(card, NVML_CLOCK_MEM);
    reading->power_limit_watts = read_value(card, "nvmlDeviceGetEnforcedPowerLimit") / 1000;
    reading->pcie_generation = read_value(card, "nvmlDeviceGetCurrPcieLinkGeneration");
    reading->pcie_lanes = read_value(card, "nvmlDeviceGetCurrPcieLinkWidth");
    read_throttles(card, reading);
}

static void read_driver(struct reading *reading)
{
    nvml_version_call *get_version = nvml_function("nvmlSystemGetDriverVersion");
    char version[80];
    if (get_version && get_version(version, sizeof version) == NVML_SUCCESS)
        snprintf(reading->driver, sizeof reading->driver, "NVIDIA %.64s", version);
}

bool nvml_read(const struct device *device, struct reading *reading, struct error *error)
{
    if (nvml_start(error))
        read_driver(reading);
    nvml_handle card;
    if (!nvml_find(device, &card, error))
        return false;
    unsigned value;
    if (nvml.milliwatts(card, &value) == NVML_SUCCESS)
        reading->watts = value / 1000.0;
    if (nvml.fan_percent(card, &value) == NVML_SUCCESS)
        reading->fan_percent = value;
    read_details(card, reading);
    int result = nvml.temperature(card, NVML_TEMPERATURE_GPU, &value);
    if (result != NVML_SUCCESS)
        return fail(error, "NVML cannot read the temperature: %s", nvml_explain(result));
    reading->celsius = value;
    return true;
}
