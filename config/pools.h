// Puts each pool's settings together from its own options and the defaults. The pools are those of the last
// source that has any.
#pragma once

#include "config/draft.h"

// Tries each value by itself, and notes any mistakes in the draft.
void pools_check_values(struct draft *draft);

// The algorithm is known by now, and one of the sources has a pool.
bool pools_settle(struct draft *draft, struct error *error);
