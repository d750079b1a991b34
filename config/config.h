// The way into this folder: it reads the operator's options into a struct config.
//
// The readers of the command line and of the files (command_line.c, file.c) first collect what was written in
// a draft. conflicts.c refuses a draft that can be read in two ways. Then each option of the table in
// options.c is given its meaning: by config.c for the whole rig, by pools.c for each pool, and by
// card_options.c for each card.
#pragma once

#include "config/cards.h"
#include "config/help.h"
#include "config/passwords.h"
#include "config/settings.h"

// Reads the arguments, and the files that they name. It prints nothing, and a reload may call it again on any
// thread. A failure means exit status 2; its text names the place of each mistake, and holds no password.
bool config_read(struct config *config, int argc, char *const argv[], struct error *error);
