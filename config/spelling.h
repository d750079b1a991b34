// Finds the known word that a mistyped one was meant to be.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Start with {.typed = text}, offer every known word, and then ask for the hint.
struct spelling {
    const char *typed;
    const char *nearest;
    size_t distance;
    char hint[96];
};

// `words` has spaces between its words, and may be NULL. If one of them is the nearest, the hint names
// `meaning`, so that a misspelt alias leads to the option's own name.
void spelling_offer(struct spelling *spelling, const char *words, const char *meaning);

// Returns "; did you mean PREFIXword?", or an empty text if no word is close.
const char *spelling_hint(struct spelling *spelling, const char *prefix);

// Whether the first `length` characters of `name` are one of `words`. Letter case does not count, and an
// underscore is a hyphen.
bool spelled_as(const char *name, size_t length, const char *words);
