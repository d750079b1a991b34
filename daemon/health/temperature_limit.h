// Enforces --temp-stop and --temp-start on one card, and says so where it cannot.
#pragma once

#include "config/config.h"
#include "daemon/health/sensor_threads.h"

// Starts as zeros.
struct temperature_limit {
    bool hot;
    bool blind;          // the last reading failed
    double next_warning; // when to say so again
    char reason[64];     // for the pause, while it is hot
};

// Returns whether the card must pause. One that goes blind while it is hot stays paused.
bool temperature_limit_update(struct temperature_limit *limit, const struct config *config,
                              const struct device *device, const struct sensor_sample *sample, double now);
