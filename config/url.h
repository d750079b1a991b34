// Addresses of pools, proxies and the status endpoint: [SCHEME://][USER[:PASSWORD]@]HOST[:PORT][/][#xnsub]
#pragma once

#include "gpu/base/error.h"
#include "stratum/settings.h"

// In a user or a worker, this stands for the rig's short host name.
#define HOSTNAME_MARK "%HOSTNAME%"

struct url {
    char scheme[24]; // empty for none
    char user[LOGIN_SIZE], password[LOGIN_SIZE];
    bool has_password;
    bool user_is_whole;      // it has a dot that was written as %2e, so no dot in it sets off a worker
    char worker[LOGIN_SIZE]; // what followed the plain dot of such a user
    bool asks_for_extranonces;
    struct address address; // the port is 0 where none was given
};

// An error quotes nothing that could be a password.
bool url_read(const char *text, struct url *url, struct error *error);

// Finds the password in a URL, however wrong the rest of it is. Returns its length, or 0 for none.
size_t url_find_password(const char *text, size_t *start);
