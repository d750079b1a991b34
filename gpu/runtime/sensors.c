#include "gpu/runtime/sensors.h"

#include "gpu/runtime/hwmon.h"
#include "gpu/runtime/nvml.h"

bool sensors_read(const struct device *device, struct reading *reading, struct error *error)
{
    *reading = READING_UNKNOWN;
    return (device->vendor == VENDOR_AMD ? hwmon_read : nvml_read)(device, reading, error);
}
