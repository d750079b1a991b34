// Enforces --temp-stop, --temp-start and --memory-temp-stop on one card, and says so where it cannot.
#pragma once

#include "config/config.h"
#include "daemon/health/sensor_threads.h"

// Starts as zeros.
struct temperature_limit {
    bool core_is_hot, memory_is_hot;
    bool blind;          // the last reading failed
    bool unenforced;     // it is blind, and the operator has set a limit
    bool has_warned;     // that the default limit cannot be enforced
    double next_warning; // when to say again that the operator's limit cannot
    char reason[80];     // for the pause, while it is hot
};

// Returns whether the card must pause. One that goes blind while it is hot stays paused.
bool temperature_limit_update(struct temperature_limit *limit, const struct config *config,
                              const struct device *device, const struct sensor_sample *sample, double now);
