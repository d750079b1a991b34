// The reader of a config file. No INI library fits this format, whose sections repeat, whose long lines must
// not be cut, and whose passwords may hold the characters that begin a comment.
#pragma once

#include "config/draft.h"

// Adds the file's keys to the draft as the next source. Fails if the file cannot be read as text; any other
// mistakes are noted in the draft.
bool config_file_read(struct draft *draft, const char *path, struct error *error);
