// The life of the process: its arguments, its signals, and an end that nothing can hold up.
#pragma once

#include <stdbool.h>
#include <uv.h>

// In place of an exit status: run the program again, under the same process id.
enum { PROCESS_RESTART = -1 };

// Keeps the arguments, which end with NULL, for reloads and restarts. Call it first.
void process_start(int argc, char *const argv[]);
char *const *process_arguments(int *count);

// From now on a thread of its own takes SIGINT, SIGTERM and SIGHUP. A stop that finds nobody listening ends
// the process with status 0. Call it before there are other threads.
void process_take_signals(bool hangup_reloads);

// Signals wake this handle; NULL for none. Pass NULL before closing it.
void process_listen(uv_async_t *wake);

// The signal that asked for a stop, or 0.
int process_stop_signal(void);

// True once for each run of SIGHUPs.
bool process_take_reload(void);

// Leaves 1.5 s for an orderly end, and then forces one with this status.
void process_set_deadline(int status);

// Ends without waiting for any thread.
_Noreturn void process_end(int status);
