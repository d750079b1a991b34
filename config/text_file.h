// Loads a config file or a password file.
#pragma once

#include "gpu/base/error.h"

// Reads a whole file of at most `limit` bytes, and drops a byte order mark. The caller frees the text, which
// may hold zero bytes and has one after its end.
//
// A pipe or a terminal, such as /dev/stdin, can be read only once. Its text is kept for the life of the
// process, so that a reload gets the same again. Any thread may call this.
char *text_file_load(const char *path, size_t limit, size_t *size, struct error *error);
