// Starts another program, without a shell. It may wait for the disk, so the loop's thread does not call it.
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "gpu/base/error.h"

struct spawn_request {
    const char *program;                    // a name without a slash is looked up in PATH
    char *const *arguments;                 // from the program's own name on, and ending with NULL
    bool (*inherits)(const char *variable); // chooses among the daemon's environment, given "NAME=value"
    char *const *variables;                 // more of them, ending with NULL; or NULL for none
    int input;                              // its standard input; -1 for /dev/null
    const sigset_t *blocked;                // the signals that it starts with blocked; NULL for none
};

// Its output goes to the daemon's standard error. It inherits no other descriptor, and ignores no
// signal. Returns its process id, or 0.
pid_t spawn(const struct spawn_request *request, struct error *error);
