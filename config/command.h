// The commands, as the operator types them and the help shows them.
#pragma once

#include <stdbool.h>

enum command {
    COMMAND_MINE,
    COMMAND_DEMO,
    COMMAND_BENCH,
    COMMAND_SOLVE,
    COMMAND_VERIFY,
    COMMAND_SELFTEST,
    COMMAND_DEVICES,
    COMMAND_CHECK_CONFIG,
    COMMAND_STATUS,
    COMMAND_RELOAD,
    COMMAND_TUNE,
    COMMAND_DAGSIM,
    COMMAND_SHALLENGE,
    COMMAND_COUNT,
};

const char *command_name(enum command command);

// What stands between the command's name and its options in the help. It is empty, or ends with a space.
const char *command_usage(enum command command);

const char *command_purpose(enum command command);

bool command_find(const char *name, enum command *found);
