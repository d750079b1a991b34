// Runs config_read as the tests of config/ need it. Check gives each test a process of its own.
#pragma once

#include "config/config.h"
#include "tests/suite.h"

#define NO_USER "-a sha256d -o a:1 "
#define MINING NO_USER "-u w "

// A line is split at spaces, '' is an empty argument, and ~ is a space inside one. The result lasts until the
// next call.
const struct config *accepted(const char *line);

// Returns the message, which must hold `expected`.
const char *refused(const char *line, const char *expected);

// Writes a file in a folder that ends with the test and is the working directory from the first call on.
void write_bytes(const char *path, const void *bytes, size_t size);
void write_file(const char *path, const char *text);

// The whole of a file, from the top of the source tree. It lasts until the next call.
const char *source_file(const char *path);

// A string of `length` times 'x', which lasts until the next call.
const char *long_text(size_t length);

// The result lasts until the next call but one.
const char *formatted(const char *format, ...) PRINTF_LIKE(1);
