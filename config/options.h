// The one table of options, which the command line, the config file and the help all read.
#pragma once

#include "config/config.h"

enum option_trait {
    PER_POOL = 1 << 0,    // its field lies in a struct pool_draft, and not in the struct config
    OPENS_POOL = 1 << 1,  // each use begins another pool
    SECRET = 1 << 2,      // the value is a password
    HAS_LOGIN = 1 << 3,   // the value is a URL, and may hold a password
    IS_USER = 1 << 4,     // the value may hold a password after a semicolon
    IS_PATH = 1 << 5,     // in a config file, relative to that file's folder
    NOT_A_KEY = 1 << 6,   // only for the command line
    NAMES_TRUST = 1 << 7, // it says which certificates to trust
    SPACED_LIST = 1 << 8, // on the command line, its items may be arguments of their own
};

struct option_spec;

// Reads `text` into the option's field.
typedef bool option_reader(const struct option_spec *option, const char *text, void *field,
                           struct error *error);

struct option_spec {
    const char *name;
    char letter;
    const char *argument; // as the help shows it; NULL for a switch
    const char *aliases;  // other miners' names, with spaces between
    unsigned commands;    // bit n for enum command's n
    unsigned traits;
    option_reader *read;  // NULL where config.c looks the option up by name
    size_t offset, size;  // of the field
    double least, most;   // a number's range
    const char *fallback; // the default, written as a user would
    const char *help;
};

// These return NULL past the end of the table, or for an unknown option.
const struct option_spec *option_at(size_t index);
const struct option_spec *option_find(const char *name, size_t length);
const struct option_spec *option_of_letter(char letter);

static inline bool option_serves(const struct option_spec *option, enum command command)
{
    return option->commands >> command & 1;
}
