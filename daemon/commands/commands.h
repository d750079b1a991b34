// The commands. Each is a file in daemon/commands/ and a row in daemon/main.c.
#pragma once

#include "daemon/system/exit_status.h"
#include "gpu/base/error.h"

struct config;

// A command gets settings that have been read and checked, with the log open, and returns its exit status.
// It prints its results on standard output, and logs its errors.
typedef int command_function(const struct config *config);

command_function command_mine, command_demo, command_bench, command_solve, command_verify, command_selftest,
    command_devices, command_shallenge, command_version, command_check_config, command_status, command_reload,
    command_tune, command_dagsim;
