// The program's one check of UTF-8.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Decodes the character at the start of a string, and returns its size in bytes. Returns 0 at the end of the
// string, and for bytes that are not valid UTF-8.
size_t utf8_decode(const char *text, uint32_t *code);
