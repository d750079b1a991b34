// A card's temperature, power and fan, from NVML. Any call may block for ever on a card that fell off the
// bus, so the loop's thread makes none. Several threads may read at once.
#pragma once

#include "gpu/solver.h"

// NAN for what the card does not tell.
struct reading {
    double celsius, watts, fan_percent;
};

// Loads libnvidia-ml.so.1 from the loader's search path, where tests put a stand-in.
struct sensors *sensors_open(struct error *error);

// Finds the card by its UUID, or else by its PCI address. Fails, with the cause, where the temperature cannot
// be read; `reading` is filled in either way.
bool sensors_read(struct sensors *sensors, const struct device *device, struct reading *reading,
                  struct error *error);

// Takes NULL.
void sensors_close(struct sensors *sensors);
