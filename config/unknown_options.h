// What to say about an option that adit does not have: it may be another miner's, or a misspelling.
#pragma once

#include "config/draft.h"

// Notes a warning for an option that can be skipped without harm, and a mistake for any other. `prefix` is
// what the source writes before an option's name: "--", or nothing in a file.
void unknown_option_report(struct draft *draft, const char *name, const char *prefix, const char *place);
