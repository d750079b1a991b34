// The files in which Linux describes a PCI card, and its driver reports on it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PCI_DEVICES "/sys/bus/pci/devices"

// What stands before /sys and /dev: nothing. It is alone in its file so that test programs can link another.
const char *system_root(void);

// Reads a file in the folder of the card at `pci`, without its last newline. `name` may have wildcards, as in
// "hwmon/hwmon*/pwm1". Sets errno where it fails.
bool sysfs_read(const char *pci, const char *name, char *text, size_t size);

// The same for a file that holds one number, decimal or with 0x. NAN where it fails.
double sysfs_number(const char *pci, const char *name);
