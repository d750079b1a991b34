// `adit tune follow`, the child of a miner that runs as root. It runs each plan that the miner sends over its
// standard input, and sends it back with the outcomes. When that socket closes, whether the miner has
// stopped, crashed or been killed, it restores the cards and ends.
#pragma once

#include <stdbool.h>

#define TUNING_CHILD_ARGUMENTS "tune", "follow"

bool tuning_child_is_asked(int argc, char *const argv[]);

// Returns the exit status.
int tuning_child_main(void);
