#pragma once

#include "stratum/settings.h"

// Whether a reload may keep a connection that was made with `a`.
bool pool_settings_equal(const struct pool_settings *a, const struct pool_settings *b);
