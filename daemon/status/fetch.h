// Asks a running miner for its /status, on behalf of `adit status`.
#pragma once

#include <jansson.h>

#include "gpu/base/error.h"
#include "stratum/settings.h"

// Returns a new reference, or NULL with the reason. Connecting may take `timeout` seconds, and so may the
// answer. Nothing in the answer can be trusted, except that its `devices` is an array. Any thread may call
// this.
json_t *fetch_status(const struct address *address, double timeout, struct error *error);
