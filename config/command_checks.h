// What each command needs of its options, taken together.
#pragma once

#include "config/draft.h"

// Every value has been read by now. For the commands that mine, this also settles the pools.
bool command_checks_run(struct draft *draft, struct error *error);
