// Stands in for the resolver, for names that end in ".test". A name such as "::1+127.0.0.1.test" has the
// addresses that it lists, and a lookup of "hangs.test" waits until `lookups_may_end`.
#pragma once

#include <stdatomic.h>

extern atomic_bool lookups_may_end;
extern atomic_uint lookups; // that have begun
