// Formats figures for the operator. The text is returned by value, so `rate_text(...).text` can be passed
// straight to printf.
#pragma once

#include <jansson.h>

#include "gpu/base/error.h"
#include "gpu/pow/algo.h"

struct phrase {
    char text[48];
};

// "H/s" or "sol/s".
const char *rate_unit(const struct algo *algo);

// "7.21 GH/s" or "227.4 sol/s".
struct phrase rate_text(const struct algo *algo, double rate);
struct phrase rate_text_in(const char *unit, double rate);

// "42 s", "17 min", "3 h 05 min" or "2 d 7 h".
struct phrase duration_text(double seconds);

// Adds to the string in `text`, as far as there is room.
void text_append(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3);

// Prints it as one line on standard output. Takes over the reference.
void print_json(json_t *value);
