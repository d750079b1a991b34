// Readers of the plain kinds of value. An error says what is wrong with the value; the caller adds the place.
#pragma once

#include "config/options.h"

// Digits only, with no sign or space. Returns what follows them, or NULL where there are none or too many.
const char *value_scan_number(const char *text, int base, uint64_t *number);

// Takes on, off, yes, no, true, false, 1 and 0.
bool value_is_switch(const char *text, bool *on);

// Fails for anything but one line of UTF-8. The error does not quote the text.
bool value_is_text(const char *text, struct error *error);

// Fails where the text does not fit.
bool value_copy(char *field, size_t size, const char *text, struct error *error);

// Reads a whole file of at most `limit` bytes, less a byte order mark. The caller frees the text, which may
// hold zero bytes and has one after its end.
char *value_load_file(const char *path, size_t limit, size_t *size, struct error *error);

option_reader read_text, read_switch, read_inverted_switch, read_number, read_seconds, read_hex_argument,
    read_log_format, read_api;
