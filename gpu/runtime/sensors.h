// A card's temperatures, power and fan, from its vendor's driver. Any call may block for ever on a card that
// fell off the bus, so the loop's thread makes none. Several threads may read at once.
#pragma once

#include <math.h>

#include "gpu/solver.h"

// NAN for what the card does not tell.
struct reading {
    double celsius; // the one that the limits apply to, which AMD calls the edge
    double watts, fan_percent;
    double junction_celsius, memory_celsius;
};

// TODO: goes when daemon/workers/supervisor.c uses READING_UNKNOWN.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define READING_UNKNOWN ((struct reading){NAN, NAN, NAN, NAN, NAN})

// Fails, with the cause, where `celsius` cannot be read. `reading` is filled in either way.
bool sensors_read(const struct device *device, struct reading *reading, struct error *error);
