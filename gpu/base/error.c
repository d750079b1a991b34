#include "gpu/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

// The text is formatted in a copy, because an argument may point into `error`.
static void set_error(struct error *error, enum error_kind kind, const char *format, va_list arguments)
{
    struct error formatted = {.kind = kind};
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    *error = formatted;
}

bool fail(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, ERROR_OTHER, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_as(struct error *error, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(error, kind, format, arguments);
    va_end(arguments);
    return false;
}

void *must(void *allocated)
{
    if (!allocated) {
        fputs("adit: out of memory\n", stderr);
        abort();
    }
    return allocated;
}
