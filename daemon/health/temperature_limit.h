// Enforces --temp-stop and --temp-start on one card, and says so where it cannot.
#pragma once

#include "daemon/health/sensor_threads.h"

// Starts as zeros.
struct thermostat {
    bool hot;
    bool blind;       // the last reading failed
    double next_word; // when to repeat the warning
};

// Returns whether the card must pause. One that goes blind while it is hot stays paused.
bool thermostat_update(struct thermostat *thermostat, const struct config *config,
                       const struct device *device, const struct gauge *gauge, double now);
