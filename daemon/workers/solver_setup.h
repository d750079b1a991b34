// What the operator's options say about a device's solvers.
#pragma once

#include "config/config.h"
#include "gpu/solver.h"

// Plain values, so that a worker can keep its own copy while a reload replaces the config.
struct solver_settings {
    char layout[LAYOUT_SIZE];          // empty for the fastest that fits
    size_t memory_limit, shared_limit; // bytes; 0 for none
};

struct solver_settings solver_settings_for(const struct config *config, const struct device *device);
bool solver_settings_equal(const struct solver_settings *a, const struct solver_settings *b);

// The settings outlast the setup.
void solver_settings_apply(const struct solver_settings *settings, struct solver_setup *setup);

// For a command that runs one solver at a time: its work is never cancelled, and its lines go to the log. The
// arguments outlast the setup.
struct solver_setup solver_setup_for(const struct solver_settings *settings, const struct device *device);
