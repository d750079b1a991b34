// Turns the options that cards have, such as --power-limit and --temp-stop, into the config's card rules.
#pragma once

#include "config/draft.h"

// Any mistakes are noted in the draft.
void card_options_settle(struct draft *draft);
