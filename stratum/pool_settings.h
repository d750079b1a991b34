// The client's questions about one pool's settings.
#pragma once

#include "gpu/base/error.h"
#include "stratum/settings.h"

// Fails for a login or a host that JSON cannot carry.
bool pool_settings_check(const struct pool_settings *pool, struct error *error);

bool pool_settings_equal(const struct pool_settings *a, const struct pool_settings *b);
