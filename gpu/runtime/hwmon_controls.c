#include "gpu/runtime/hwmon_controls.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "gpu/runtime/hwmon.h"
#include "gpu/runtime/sysfs.h"

// The driver's units: power is in microwatts, and the fan's drive goes from 0 to 255.
enum { MICROWATTS_PER_MILLIWATT = 1000, FULL_DRIVE = 255, FAN_MANUAL = 1, FAN_AUTOMATIC = 2 };

static bool read_file(const struct device *card, const char *name, double *number, struct error *error)
{
    *number = sysfs_number(card->pci, name);
    return !isnan(*number) || fail(error, "cannot be set on this card: " PCI_DEVICES "/%s/%s: %s", card->pci,
                                   name, strerror(errno));
}

static bool write_file(const struct device *card, const char *name, long number, struct error *error)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s" PCI_DEVICES "/%s/%s", system_root(), card->pci, name);
    glob_t found;
    FILE *file = glob(pattern, 0, NULL, &found) == 0 ? fopen(found.gl_pathv[0], "we") : NULL;
    if (file)
        fprintf(file, "%ld\n", number);
    // The driver judges the value as it arrives, which is when the file is closed.
    bool written = file && fclose(file) == 0;
    if (!written)
        fail(error, "was refused by the driver: %s: %s", pattern, strerror(errno));
    globfree(&found);
    return written;
}

static bool check(const struct device *card, enum control control, int value, struct error *error)
{
    double least, most;
    if (control == CONTROL_POWER_LIMIT)
        return read_file(card, HWMON("power1_cap_min"), &least, error) &&
               read_file(card, HWMON("power1_cap_max"), &most, error) &&
               control_check_range(control, value, lround(least / MICROWATTS_PER_MILLIWATT),
                                   lround(most / MICROWATTS_PER_MILLIWATT), error);
    if (control == CONTROL_FAN)
        return read_file(card, HWMON("pwm1_min"), &least, error) &&
               read_file(card, HWMON("pwm1_max"), &most, error) &&
               control_check_range(control, value, lround(least * 100 / FULL_DRIVE),
                                   lround(most * 100 / FULL_DRIVE), error);
    return fail(error, "cannot be set: on an AMD card, adit sets only power-limit and fan");
}

static bool get(const struct device *card, enum control control, int *value, struct error *error)
{
    double number = 0, mode;
    if (control == CONTROL_POWER_LIMIT) {
        if (!read_file(card, HWMON("power1_cap"), &number, error))
            return false;
        *value = (int)lround(number / MICROWATTS_PER_MILLIWATT);
        return true;
    }
    if (!read_file(card, HWMON("pwm1_enable"), &mode, error) ||
        (mode == FAN_MANUAL && !read_file(card, HWMON("pwm1"), &number, error)))
        return false;
    *value = (int)lround(number * 100 / FULL_DRIVE);
    return true;
}

static bool set(const struct device *card, enum control control, int value, struct error *error)
{
    if (control == CONTROL_POWER_LIMIT)
        return write_file(card, HWMON("power1_cap"), (long)value * MICROWATTS_PER_MILLIWATT, error);
    if (!value)
        return write_file(card, HWMON("pwm1_enable"), FAN_AUTOMATIC, error);
    return write_file(card, HWMON("pwm1_enable"), FAN_MANUAL, error) &&
           write_file(card, HWMON("pwm1"), lround(value * FULL_DRIVE / 100.0), error);
}

const struct control_ops hwmon_controls = {check, get, set};
