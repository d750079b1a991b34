// A card's temperatures, power, fan and clocks, from its vendor's driver. Any call may block for ever on a
// card that fell off the bus, so the loop's thread makes none. Several threads may read at once.
#pragma once

#include "gpu/runtime/reading.h"
#include "gpu/solver.h"

// Fails, with the cause, where `celsius` cannot be read. `reading` is filled in either way.
bool sensors_read(const struct device *device, struct reading *reading, struct error *error);
