// Hex text and fixed-width numbers in byte strings.
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HEX_SIZE(bytes) (2 * (bytes) + 1)

// Writes HEX_SIZE(size) characters in lower case, and returns `text`.
char *hex_encode(char *text, const uint8_t *bytes, size_t size);

// These take either letter case, and fail for NULL, so that a missing JSON member needs no test of its own.
bool hex_decode(const char *text, uint8_t *bytes, size_t capacity, size_t *size);
bool hex_decode_exactly(const char *text, uint8_t *bytes, size_t size);
bool hex_is_digits(const char *text);

// A 256-bit number of up to 64 digits, which may lack its leading zeros.
bool hex_decode_number(const char *text, uint8_t bytes[32]);

// Digit 0 is the high half of byte 0.
void hex_set_digit(uint8_t *bytes, size_t place, unsigned value);

// Copies digits, of which there may be an odd number, to `place` onwards. The caller has checked them.
void hex_set_digits(uint8_t *bytes, size_t place, const char *digits);

static inline uint32_t load_le32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return le32toh(value);
}

static inline uint64_t load_le64(const uint8_t *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return le64toh(value);
}

static inline uint32_t load_be32(const uint8_t *bytes)
{
    return __builtin_bswap32(load_le32(bytes));
}

static inline uint64_t load_be64(const uint8_t *bytes)
{
    return __builtin_bswap64(load_le64(bytes));
}

static inline void store_be64(uint8_t *bytes, uint64_t value)
{
    value = htobe64(value);
    memcpy(bytes, &value, sizeof value);
}

static inline void store_le32(uint8_t *bytes, uint32_t value)
{
    value = htole32(value);
    memcpy(bytes, &value, sizeof value);
}

static inline void reverse_bytes(uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 2; i++) {
        uint8_t kept = bytes[i];
        bytes[i] = bytes[size - 1 - i];
        bytes[size - 1 - i] = kept;
    }
}
