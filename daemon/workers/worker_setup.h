// Gets a worker's device ready to search: starts its solver process, tests it, and builds its solver.
#pragma once

#include "daemon/workers/worker_thread.h"

// Runs the algorithm's known-answer test on a GPU, unless its solver process has passed that already.
bool worker_setup_test(struct worker *worker, const struct algo *algo, struct error *error);

// Builds or retargets the solver for the puzzle. A job that needs another solver cancels the build.
bool worker_setup_solver(struct worker *worker, const struct puzzle *puzzle, struct error *error);

// Whether a solver is being built that the current job has no use for.
bool worker_setup_is_outdated(struct worker *worker);
