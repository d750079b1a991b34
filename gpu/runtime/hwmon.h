// The sensors of an AMD card, from the hwmon files of Linux's amdgpu driver.
#pragma once

#include "gpu/runtime/reading.h"
#include "gpu/solver.h"

// A file of the card's sensors, for the functions of gpu/runtime/sysfs.h.
#define HWMON(name) "hwmon/hwmon*/" name

// `sensors_read` for AMD's cards.
bool hwmon_read(const struct device *device, struct reading *reading, struct error *error);
