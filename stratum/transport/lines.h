// Cuts a stream of bytes into lines.
#pragma once

#include "gpu/base/error.h"

enum { LINE_BYTES_MAX = 1 << 20 };

// Starts as all zeros.
struct lines {
    char *partial; // a line whose end has not come yet
    size_t size;
};

typedef void line_handler(void *context, const char *line, size_t size);

// Hands over each line that is not blank, without its LF or CR LF and with no NUL after it. Fails as soon as
// more than LINE_BYTES_MAX have come without an LF.
bool lines_feed(struct lines *lines, const char *bytes, size_t size, line_handler *handle, void *context,
                struct error *error);

void lines_free(struct lines *lines);
