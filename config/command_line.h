// The reader of the command line.
#pragma once

#include "config/draft.h"

// Sets the command in the draft's config, and adds the options to the draft. Fails at once for an unknown
// command; any other mistakes are noted in the draft.
bool command_line_read(struct draft *draft, int argc, char *const argv[], struct error *error);
