// Cuts a command into its words, for running it without a shell.
#pragma once

#include "config/option.h"

enum { WORDS_MAX = 64 };

// Cuts `text` in place at spaces and tabs. Single or double quotes keep a word together, and are removed.
// Nothing else is special, so the shell's operators are refused outside quotes. `words` ends with NULL.
bool words_split(char *text, char *words[WORDS_MAX + 1], struct error *error);

// Keeps the text as it is, after checking that it can be cut. An empty one means no command.
option_reader read_command;
