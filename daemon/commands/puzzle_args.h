// The puzzle that `solve` and `verify` are given on the command line.
#pragma once

#include "config/config.h"

// Fails, naming the option, for a field of the wrong size or a personalisation that is not known.
bool puzzle_args_read(const struct config *config, struct puzzle *puzzle, struct error *error);

// Fails, naming the option, unless its value has the number of bytes that the algorithm needs.
bool puzzle_args_check_size(const struct algo *algo, const char *option, size_t given, size_t needed,
                            struct error *error);
