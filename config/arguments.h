// Cuts the command line into options and words. getopt cannot do it: it keeps global state, prints its own
// errors, and understands neither `--tls off` nor `--devices 0 2 4`.
#pragma once

#include "config/option.h"

struct arguments {
    char *const *next, *const *end;
    bool past_options; // after "--"
};

// An option with its value, or a word by itself.
struct token {
    char written[64];                 // the option as typed, without its value; empty for a word
    const struct option_spec *option; // NULL for a word, and for an unknown option
    char *value;                      // points into the arguments; NULL for none
};

// Starts after the program's name.
struct arguments arguments_of(int argc, char *const argv[]);

// The next argument without taking it, or NULL at the end.
const char *arguments_peek(const struct arguments *arguments);

// Returns false at the end.
bool arguments_take(struct arguments *arguments, struct token *token);

bool argument_is_option(const char *text);
