#include "gpu/runtime/nvml.h"

#include <dlfcn.h>
#include <uv.h>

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

bool nvml_read(const struct device *device, struct reading *reading, struct error *error)
{
    nvml_handle card;
    if (!nvml_find(device, &card, error))
        return false;
    unsigned value;
    if (nvml.milliwatts(card, &value) == NVML_SUCCESS)
        reading->watts = value / 1000.0;
    if (nvml.fan_percent(card, &value) == NVML_SUCCESS)
        reading->fan_percent = value;
    int result = nvml.temperature(card, NVML_TEMPERATURE_GPU, &value);
    if (result != NVML_SUCCESS)
        return fail(error, "NVML cannot read the temperature: %s", nvml_explain(result));
    reading->celsius = value;
    return true;
}
