// The solver process itself: it opens one device and runs the solver calls that the daemon sends.
#pragma once

#include <stdbool.h>

// Whether the daemon has started this process as one.
bool child_main_is_asked(int argc, char *const argv[]);

// Serves until the daemon hangs up. Returns the exit status.
int child_main(const char *name);
