// Refuses a command line or a file that can be read in two ways, and shows both readings.
#pragma once

#include "config/draft.h"

// Any mistakes are noted in the draft.
void conflicts_check(struct draft *draft);
