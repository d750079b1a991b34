// Keeps passwords out of the process list and the log.
#pragma once

#include "config/settings.h"

// Overwrites the passwords in main's own `argv`, which the process list shows. Returns a copy of the
// arguments as they were, for config_read, in one block of memory.
char **config_hide_passwords(int argc, char *argv[]);

enum { SHOWN_USER_SIZE = LOGIN_SIZE + 3 };

// A user as a message may show it: with *** for a key, or for the password of "wallet;password". Both return
// `text`.
char *shown_user(const char *user, bool is_secret, char text[SHOWN_USER_SIZE]);
char *config_shown_user(const struct config *config, size_t pool, char text[SHOWN_USER_SIZE]);
