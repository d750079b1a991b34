// The puzzle that `solve` and `verify` are given on the command line.
#pragma once

#include "config/config.h"

// Fails, naming the option, for a field of the wrong size or a personalisation that is not known.
bool given_puzzle(const struct config *config, struct puzzle *puzzle, struct error *error);

// Fails in the same way for any option's bytes.
bool given_size_is(const struct algo *algo, const char *option, size_t given, size_t needed,
                   struct error *error);
