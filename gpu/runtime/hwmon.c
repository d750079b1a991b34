#include "gpu/runtime/hwmon.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "gpu/runtime/sysfs.h"

// The card's own link files describe a switch inside the card, whose link is always the widest. pp_dpm_pcie
// lists the links to the host, with a star on the one in use: "1: 16.0GT/s, x16 619Mhz *".
static void read_link(const char *pci, struct reading *reading)
{
    char text[1024], *star, *end;
    if (!sysfs_read(pci, "pp_dpm_pcie", text, sizeof text) || !(star = strchr(text, '*')))
        return;
    *star = '\0';
    const char *colon = strrchr(text, ':');
    if (!colon)
        return;
    double transfers = strtod(colon + 1, &end);
    if (transfers <= 0 || strncmp(end, "GT/s, x", 7) != 0)
        return;
    // Generations 1, 2 and 3 make 2.5, 5 and 8 GT/s, and each later one doubles that.
    reading->pcie_generation = transfers < 8 ? round(transfers / 2.5) : round(log2(transfers));
    reading->pcie_lanes = (double)strtol(end + 7, NULL, 10);
}

// AMD's packaged driver has a version of its own. The one that comes with Linux has only the kernel's.
static void read_driver(const char *pci, struct reading *reading)
{
    char version[64];
    struct utsname system;
    if (sysfs_read(pci, "driver/module/version", version, sizeof version))
        snprintf(reading->driver, sizeof reading->driver, "amdgpu %s", version);
    else if (uname(&system) == 0)
        snprintf(reading->driver, sizeof reading->driver, "amdgpu of Linux %.60s", system.release);
}

// The driver gives thousandths of a degree, microwatts, hertz, and the fan's drive from 0 to 255.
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
    reading->power_limit_watts = sysfs_number(pci, HWMON("power1_cap")) / 1e6;
    reading->core_mhz = sysfs_number(pci, HWMON("freq1_input")) / 1e6;
    reading->memory_mhz = sysfs_number(pci, HWMON("freq2_input")) / 1e6;
    read_link(pci, reading);
    read_driver(pci, reading);
    reading->celsius = sysfs_number(pci, HWMON("temp1_input")) / 1e3;
    if (isnan(reading->celsius))
        return fail(error, "cannot read the temperature in " PCI_DEVICES "/%s/hwmon: %s", pci,
                    strerror(errno));
    return true;
}
