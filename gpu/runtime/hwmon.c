#include "gpu/runtime/hwmon.h"

#include <errno.h>
#include <string.h>

#include "gpu/runtime/sysfs.h"

// The driver gives thousandths of a degree, microwatts, and the fan's drive from 0 to 255.
bool hwmon_read(const struct device *device, struct reading *reading, struct error *error)
{
    const char *pci = device->pci;
    reading->junction_celsius = sysfs_number(pci, HWMON("temp2_input")) / 1e3;
    reading->memory_celsius = sysfs_number(pci, HWMON("temp3_input")) / 1e3;
    reading->fan_percent = round(sysfs_number(pci, HWMON("pwm1")) * 100 / 255);
    // Since Linux 6.6, a card that does not average its power has only the second file.
    reading->watts = sysfs_number(pci, HWMON("power1_average")) / 1e6;
    if (isnan(reading->watts))
        reading->watts = sysfs_number(pci, HWMON("power1_input")) / 1e6;
    reading->celsius = sysfs_number(pci, HWMON("temp1_input")) / 1e3;
    if (isnan(reading->celsius))
        return fail(error, "cannot read the temperature in " PCI_DEVICES "/%s/hwmon: %s", pci,
                    strerror(errno));
    return true;
}
