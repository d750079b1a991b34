// Runs a solver on the emulated card, and compares what it finds with what the CPU's solver finds.
#pragma once

#include <vector>

extern "C" {
#include "gpu/host/solvers.h"
#include "tests/suite.h"
}

// The emulated card, with the limits that the environment gives it.
device emulated_card();

// A setup that is never cancelled, and logs nothing.
solver_setup quiet_setup(const algo *algo, const device *device);

// `searches` differ in their headers' first bytes. In each, one hash in `one_in` meets the target.
std::vector<search> numbered_searches(const puzzle &puzzle, unsigned searches, uint32_t nonces = 1,
                                      unsigned one_in = 1);

// The test fails unless the card finds, in each search, just what the host does, and all of it is valid. The
// searches are queued one behind another, but for the last, which runs on its own. Returns how much was
// found.
size_t compare_with_host(const solver_ops &on_card, const solver_ops &on_host,
                         const std::vector<search> &searches);
