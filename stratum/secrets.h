// Removes a login's secrets from text that is to be logged. Some pools quote the request that they refuse.
#pragma once

#include "stratum/settings.h"

// Copies `text` to `shown`, as much as fits, with *** for each secret: the password, a user that is a key,
// and the password in "wallet;password". A secret is found in either letter case, with the escapes of JSON,
// URLs or HTML, as hex or base64, and also where only a part of it is quoted.
void secrets_hide(const struct pool_settings *pool, const char *text, char *shown, size_t capacity);
