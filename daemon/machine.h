// The devices that this machine has.
#pragma once

#include "gpu/solver.h"

// What a driver may take to start a rig of twelve cards.
enum { DRIVER_SECONDS = 60 };

// Returns their count; 0 with the reason. Only the first call asks the driver. A card that fell off the bus
// can block that for ever, so no call waits beyond `seconds` after the first.
size_t machine_gpus(double seconds, const struct device **gpus, struct error *error);

// 0 threads means one for each core.
struct device machine_cpu(unsigned threads);
