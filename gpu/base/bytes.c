#include "gpu/base/bytes.h"

#include <openssl/crypto.h>
#include <sodium.h>

char *hex_encode(char *text, const uint8_t *bytes, size_t size)
{
    return sodium_bin2hex(text, HEX_SIZE(size), bytes, size);
}

bool hex_decode(const char *text, uint8_t *bytes, size_t capacity, size_t *size)
{
    return text && sodium_hex2bin(bytes, capacity, text, strlen(text), NULL, size, NULL) == 0;
}

bool hex_decode_exactly(const char *text, uint8_t *bytes, size_t size)
{
    size_t decoded;
    return hex_decode(text, bytes, size, &decoded) && decoded == size;
}

bool hex_is_digits(const char *text)
{
    return text && text[strspn(text, "0123456789abcdefABCDEF")] == '\0';
}

bool hex_decode_number(const char *text, uint8_t bytes[32])
{
    if (!hex_is_digits(text) || !*text || strlen(text) > 64)
        return false;
    memset(bytes, 0, 32);
    hex_set_digits(bytes, 64 - strlen(text), text);
    return true;
}

void hex_set_digit(uint8_t *bytes, size_t place, unsigned value)
{
    unsigned shift = place % 2 ? 0 : 4;
    bytes[place / 2] = (uint8_t)((bytes[place / 2] & ~(15U << shift)) | value << shift);
}

void hex_set_digits(uint8_t *bytes, size_t place, const char *digits)
{
    for (; *digits; digits++)
        hex_set_digit(bytes, place++, (unsigned)OPENSSL_hexchar2int((unsigned char)*digits));
}
