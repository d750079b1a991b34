#include "gpu/pow/shallenge.h"

#include <openssl/sha.h>
#include <string.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

enum { NAME_MAX_LENGTH = 32, NONCE_MAX_LENGTH = 64 };

static const char digits[] = SHALLENGE_DIGITS;
static const uint8_t place_of_digit[SHALLENGE_NONCE_SIZE] = {10, 9, 7, 6, 5, 4, 8, 3, 2, 1, 0};

static bool is_made_of(const char *text, size_t length, const char *characters, size_t most)
{
    return length >= 1 && length <= most && strspn(text, characters) >= length;
}

bool shallenge_allows_name(const char *name)
{
    return is_made_of(name, strlen(name), NAME_CHARACTERS, NAME_MAX_LENGTH);
}

void shallenge_start(struct puzzle *puzzle, const char *name, const uint8_t seed[SHALLENGE_HEADER_SIZE])
{
    size_t length = strlen(name);
    for (size_t at = 0; at < SHALLENGE_HEADER_SIZE; at++)
        puzzle->header[at] = (uint8_t)(at < length ? name[at] : at == length ? '/' : digits[seed[at] % 64]);
    memset(puzzle->nonce, digits[0], SHALLENGE_NONCE_SIZE);
}

uint64_t shallenge_number(const struct puzzle *puzzle)
{
    uint64_t number = 0;
    for (size_t digit = SHALLENGE_NONCE_SIZE; digit-- > 0;)
        number = number * 64 + (uint64_t)(strchr(digits, puzzle->nonce[place_of_digit[digit]]) - digits);
    return number;
}

void shallenge_advance(struct puzzle *puzzle, uint64_t steps)
{
    uint64_t number = shallenge_number(puzzle) + steps;
    for (size_t digit = 0; digit < SHALLENGE_NONCE_SIZE; digit++, number /= 64)
        puzzle->nonce[place_of_digit[digit]] = (uint8_t)digits[number % 64];
}

size_t shallenge_text(const struct puzzle *puzzle, char text[SHALLENGE_TEXT_SIZE])
{
    size_t nonce_length = strnlen((const char *)puzzle->nonce, NONCE_MAX);
    memcpy(text, puzzle->header, puzzle->header_size);
    memcpy(text + puzzle->header_size, puzzle->nonce, nonce_length);
    text[puzzle->header_size + nonce_length] = '\0';
    return puzzle->header_size + nonce_length;
}

enum flaw shallenge_verify(const struct proof *proof, struct hash256 *hash)
{
    char text[SHALLENGE_TEXT_SIZE];
    size_t length = shallenge_text(&proof->puzzle, text), slash = strcspn(text, "/");
    if (text[slash] != '/' || !is_made_of(text, slash, NAME_CHARACTERS, NAME_MAX_LENGTH) ||
        !is_made_of(text + slash + 1, length - slash - 1, digits, NONCE_MAX_LENGTH))
        return FLAW_CHARACTERS;
    SHA256((const uint8_t *)text, length, hash->bytes);
    return FLAW_NONE;
}

static void complete_blank(struct puzzle *puzzle)
{
    shallenge_start(puzzle, "adit", (uint8_t[SHALLENGE_HEADER_SIZE]){0});
}

const struct algo algo_shallenge = {
    .name = "shallenge",
    .title = "SHAllenge",
    .header_size = SHALLENGE_HEADER_SIZE,
    .nonce_size = SHALLENGE_NONCE_SIZE,
    .rough_rate = {4e6, 8e9},
    .complete_blank = complete_blank,
    .advance = shallenge_advance,
    .candidate_words = 1,
    .encode = encode_nonce,
    .verify = shallenge_verify,
    .known_answer = {.position = 0x0123456789abcdef,
                     .nonces = 300007,
                     .zero_bits = 14,
                     .count = 16,
                     .digest = 0xec5c63bb67229a15},
};
