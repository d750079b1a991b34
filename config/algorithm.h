// What --algo, --coin, --pers and --key come to together.
#pragma once

#include "config/draft.h"

// Leaves the algorithm NULL where nothing names one.
bool algorithm_settle(struct draft *draft, struct error *error);
