// The commands. Each is a file in daemon/commands/ and a row in daemon/main.c.
#pragma once

#include "gpu/base/error.h"

enum exit_status {
    EXIT_DONE = 0, // or stopped by a signal
    EXIT_FAILED = 1,
    EXIT_USAGE = 2,  // wrong usage or config
    EXIT_DEVICE = 3, // no usable device, or a GPU fault that needs a new process
};

struct config;

// A command gets settings that have been read and checked, with the log open, and returns its exit status.
// Results go to standard output; an error is `log_error(...)` and a status.
typedef int command_function(const struct config *config);

command_function command_mine, command_demo, command_bench, command_solve, command_verify, command_selftest,
    command_devices, command_shallenge, command_version, command_check_config, command_status, command_dagsim;
