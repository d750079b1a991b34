// The one table of options, which the command line, the config file and the help all read.
#pragma once

#include "config/option.h"

// These return NULL past the end of the table, or for an unknown option.
const struct option_spec *option_at(size_t index);
const struct option_spec *option_find(const char *name, size_t length);
const struct option_spec *option_of_letter(char letter);
