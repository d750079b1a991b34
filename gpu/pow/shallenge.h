// SHAllenge: the lowest SHA-256 of "name/nonce". The string is a puzzle's header followed by its nonce.
//
// Those that adit searches have 55 characters, the most that fit one block: the name, a slash, filler, and a
// number in 11 digits of base 64. Its fastest digits stand last, so that the early rounds are done once.
#pragma once

#include "gpu/pow/algo.h"

#define SHALLENGE_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

enum {
    SHALLENGE_HEADER_SIZE = 44,
    SHALLENGE_NONCE_SIZE = 11,
    SHALLENGE_TEXT_SIZE = HEADER_MAX + NONCE_MAX + 1
};

bool shallenge_allows_name(const char *name);

// Sets the header of an allowed name, with filler made from `seed`, and the nonce numbered 0.
void shallenge_start(struct puzzle *puzzle, const char *name, const uint8_t seed[SHALLENGE_HEADER_SIZE]);

// Digits 0 and 1 of the number are the last two characters, and digits 2 to 5 fill the word before theirs.
uint64_t shallenge_number(const struct puzzle *puzzle);
void shallenge_advance(struct puzzle *puzzle, uint64_t steps);

// Returns the length.
size_t shallenge_text(const struct puzzle *puzzle, char text[SHALLENGE_TEXT_SIZE]);

enum flaw shallenge_verify(const struct proof *proof, struct hash256 *hash);
