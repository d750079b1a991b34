// Checks and conversions of what the operator typed. An error says what is wrong with the text, without
// quoting it, and the caller adds the place.
#pragma once

#include <stdint.h>

#include "gpu/base/error.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// Reads digits, with no sign or space. Returns what follows them, or NULL if there are none or too many.
const char *text_scan_number(const char *text, int base, uint64_t *number);

// Whether the text is on, off, yes, no, true, false, 1 or 0.
bool text_is_switch(const char *text, bool *on);

// Fails for anything but one line of UTF-8.
bool text_check_line(const char *text, struct error *error);

// Also fails for the invisible characters and look-alikes that come with text copied from a web page or a
// chat, and names the first of them. Letters of any language pass.
bool text_check_plain(const char *text, struct error *error);

// Fails if the text does not fit.
bool text_copy(char *field, size_t size, const char *text, struct error *error);
