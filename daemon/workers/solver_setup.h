// What the operator's options say about a device's solvers.
#pragma once

#include "config/config.h"
#include "gpu/solver.h"

// The arguments outlast the setup. Its work is never cancelled, and its lines go to the log.
struct solver_setup solver_setup_for(const struct config *config, const struct device *device);
