#include "gpu/runtime/sensors.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "gpu/runtime/nvml_calls.h"

struct sensors {
    nvml_plain_call *init, *shutdown;
    nvml_explain_call *explain;
    nvml_find_call *find_by_uuid, *find_by_pci;
    nvml_temperature_call *temperature;
    nvml_value_call *milliwatts, *fan_percent;
};

static bool load(struct sensors *sensors, struct error *error)
{
    // It is never unloaded: it has threads of its own, and one of ours may be stuck inside it.
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    bool loaded = library && (sensors->init = dlsym(library, "nvmlInit_v2")) &&
                  (sensors->shutdown = dlsym(library, "nvmlShutdown")) &&
                  (sensors->explain = dlsym(library, "nvmlErrorString")) &&
                  (sensors->find_by_uuid = dlsym(library, "nvmlDeviceGetHandleByUUID")) &&
                  (sensors->find_by_pci = dlsym(library, "nvmlDeviceGetHandleByPciBusId_v2")) &&
                  (sensors->temperature = dlsym(library, "nvmlDeviceGetTemperature")) &&
                  (sensors->milliwatts = dlsym(library, "nvmlDeviceGetPowerUsage")) &&
                  (sensors->fan_percent = dlsym(library, "nvmlDeviceGetFanSpeed"));
    if (!loaded)
        return fail(error, "cannot load NVML, which comes with NVIDIA's driver: %s", dlerror());
    int result = sensors->init();
    return result == NVML_SUCCESS || fail(error, "NVML does not start: %s", sensors->explain(result));
}

struct sensors *sensors_open(struct error *error)
{
    struct sensors *sensors = must(calloc(1, sizeof *sensors));
    if (load(sensors, error))
        return sensors;
    free(sensors);
    return NULL;
}

bool sensors_read(struct sensors *sensors, const struct device *device, struct reading *reading,
                  struct error *error)
{
    *reading = (struct reading){NAN, NAN, NAN};
    nvml_handle card;
    int result = sensors->find_by_uuid(device->uuid, &card);
    if (result != NVML_SUCCESS)
        result = sensors->find_by_pci(device->pci, &card);
    if (result != NVML_SUCCESS)
        return fail(error, "NVML cannot find the card at %s: %s", device->pci, sensors->explain(result));

    unsigned value;
    if (sensors->milliwatts(card, &value) == NVML_SUCCESS)
        reading->watts = value / 1000.0;
    if (sensors->fan_percent(card, &value) == NVML_SUCCESS)
        reading->fan_percent = value;
    result = sensors->temperature(card, NVML_TEMPERATURE_GPU, &value);
    if (result != NVML_SUCCESS)
        return fail(error, "NVML cannot read the temperature: %s", sensors->explain(result));
    reading->celsius = value;
    return true;
}

void sensors_close(struct sensors *sensors)
{
    if (sensors)
        sensors->shutdown();
    free(sensors);
}
