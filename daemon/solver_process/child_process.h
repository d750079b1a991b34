// A child process that runs this same program, and the socket to it. One thread owns a child, and must
// outlast it: the kernel kills the child when the thread that started it ends.
#pragma once

#include <sys/types.h>

#include "daemon/system/wait_clock.h"

struct child {
    pid_t pid;  // 0 once it has ended and been reaped
    int socket; // -1 once it is closed
    int status; // from waitpid, once it has ended
};

#define NO_CHILD ((struct child){.socket = -1})

// The child's only argument. Its end of the socket is its standard input.
#define CHILD_ARGUMENT "--solver-process"

// `name` is what `ps` shows. The child inherits standard error and the GPU runtime's environment variables,
// and nothing else.
bool child_start(struct child *child, const char *name, struct error *error);

// Closes the socket, upon which a healthy child frees its solver and exits.
void child_hang_up(struct child *child);

// Also sends SIGKILL. It does not wait: a child that is stuck in the driver may never end.
void child_kill(struct child *child);

// Returns whether the child has ended within that time.
bool child_wait(struct child *child, double seconds);

// Hangs up, and leaves it to a thread of its own to reap the child, however long that takes.
void child_release(struct child *child);
