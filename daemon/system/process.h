// The process as a whole: its arguments, its signals, and an exit that no stuck thread can hold up.
#pragma once

#include <stdbool.h>
#include <uv.h>

// SIGHUP is blocked until the command is known, so that a reload that comes early waits and does not kill. A
// command that does not call process_take_signals unblocks it again.
void process_block_hangup(void);
void process_unblock_hangup(void);

// Keeps the arguments, which end with NULL, for reloads. Call it before the functions below.
void process_start(int argc, char *const argv[]);
char *const *process_arguments(int *count);

// From now on one thread receives SIGINT, SIGTERM and SIGHUP, and all others block them. Each asks for a
// stop, except that SIGHUP stops nothing under nohup, and with `hangup_reloads` asks for a reload unless it
// comes from a terminal that has closed. A stop that finds nobody listening ends the process with status 0.
// Call it before there are other threads.
void process_take_signals(bool hangup_reloads);

// Signals wake this handle; NULL for none. Pass NULL before closing it.
void process_listen(uv_async_t *wake);

// The signal that asked for a stop, or 0.
int process_stop_signal(void);

// Whether a SIGHUP has asked for a reload since the last call.
bool process_take_reload(void);

// Allows 1.5 s for an orderly shutdown, and then forces an exit with this status.
void process_set_deadline(int status);

// Exits without waiting for any thread.
_Noreturn void process_end(int status);
