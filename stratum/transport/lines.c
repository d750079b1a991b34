#include "stratum/transport/lines.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool lines_feed(struct lines *lines, const char *bytes, size_t size, line_handler *handle, void *context,
                struct error *error)
{
    while (size > 0) {
        const char *end = memchr(bytes, '\n', size);
        size_t taken = end ? (size_t)(end - bytes) : size;
        if (lines->size + taken > LINE_BYTES_MAX)
            return fail(error, "the pool sent a line of over 1 MiB");
        // Only the pages that a line has reached take up memory.
        if (!lines->partial)
            lines->partial = must(malloc(LINE_BYTES_MAX));
        memcpy(lines->partial + lines->size, bytes, taken);
        lines->size += taken;
        if (!end)
            break;

        size_t length = lines->size;
        lines->size = 0;
        while (length > 0 && isspace((unsigned char)lines->partial[length - 1]))
            length--;
        if (length > 0)
            handle(context, lines->partial, length);
        bytes += taken + 1;
        size -= taken + 1;
    }
    return true;
}

void lines_free(struct lines *lines)
{
    free(lines->partial);
    *lines = (struct lines){0};
}
