// Addresses of pools, proxies and the status endpoint: [SCHEME://][USER[:PASSWORD]@]HOST[:PORT][/]
#pragma once

#include "gpu/base/error.h"
#include "stratum/settings.h"

struct url {
    char scheme[24]; // empty for none
    char user[LOGIN_SIZE], password[LOGIN_SIZE];
    bool has_password;
    struct address address; // the port is 0 where none was given
};

// An error quotes nothing that could be a password.
bool url_read(const char *text, struct url *url, struct error *error);

// Where the password lies in a URL, however wrong the rest of it is. Returns its length, or 0 for none.
size_t url_find_password(const char *text, size_t *start);
