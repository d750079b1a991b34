// The text of --help, which is made from the tables of commands, options, algorithms and coins.
#pragma once

#include <stdio.h>

#include "config/settings.h"

// Prints the help of the command, or the overview if no command was named.
void config_print_help(const struct config *config, FILE *out);
