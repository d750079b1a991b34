// The description of one option. options.c has the table of them all.
#pragma once

#include "config/settings.h"

enum option_trait {
    PER_POOL = 1 << 0,       // its field lies in a struct pool_draft, and not in the struct config
    PER_CARD = 1 << 1,       // it has no field, but becomes rules for cards; see card_options.c
    OPENS_POOL = 1 << 2,     // each use begins another pool
    SECRET = 1 << 3,         // the whole value is a secret
    HAS_LOGIN = 1 << 4,      // the value is a URL, and may hold a password
    GIVES_USER = 1 << 5,     // it is one of the ways to give a pool's user
    GIVES_PASSWORD = 1 << 6, // it is one of the ways to give a pool's password
    IS_PATH = 1 << 7,        // in a config file, a relative value starts at that file's folder
    NOT_A_KEY = 1 << 8,      // it works only on the command line
    NAMES_TRUST = 1 << 9,    // it says which certificates to trust
    SPACED_LIST = 1 << 10,   // on the command line, its items may be arguments of their own
    NAMES_WORK = 1 << 11, // it says what is mined, or on which cards, so a second value means a second coin
    FREE_TEXT = 1 << 12,  // its value may hold any character, as a password's or a path's does
};

struct option_spec;

// Reads `text` into the option's field. An error says what is wrong with the value, and the caller adds the
// place.
typedef bool option_reader(const struct option_spec *option, const char *text, void *field,
                           struct error *error);

struct option_spec {
    const char *name;
    char letter;
    const char *argument; // as the help shows it; NULL for a switch
    const char *aliases;  // other miners' names for it, with spaces between
    unsigned commands;    // bit n is set if the command with the number n takes it
    unsigned traits;
    option_reader *read;       // NULL for an option that is looked up by its name, and for a card's
    size_t offset, size;       // of the field
    enum card_setting setting; // with PER_CARD
    double least, most;        // a number's range
    const char *fallback;      // the default, written as an operator would
    const char *help;
};

static inline bool option_serves(const struct option_spec *option, enum command command)
{
    return option->commands >> command & 1;
}
