#include "gpu/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool fail(struct error *error, const char *format, ...)
{
    struct error formatted = {.is_gpu_fault = false};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    va_end(arguments);
    *error = formatted;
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
