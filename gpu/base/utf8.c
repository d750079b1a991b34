#include "gpu/base/utf8.h"

#include <openssl/asn1.h>
#include <stdbool.h>
#include <string.h>

enum { CHARACTER_BYTES_MAX = 4 };

size_t utf8_decode(const char *text, uint32_t *code)
{
    unsigned long value = 0;
    int size = UTF8_getc((const unsigned char *)text, (int)strnlen(text, CHARACTER_BYTES_MAX), &value);
    // OpenSSL lets these through, but JSON does not.
    bool is_no_character = (value >= 0xd800 && value <= 0xdfff) || value > 0x10ffff;
    *code = (uint32_t)value;
    return size > 0 && !is_no_character ? (size_t)size : 0;
}
