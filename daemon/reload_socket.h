// The socket on which `adit reload` asks a miner to read its settings again, and hears the outcome. A signal
// could ask, but could not answer. It is an abstract Unix socket named after the miner's process id, so it
// leaves no file behind. Connecting is the request, and nothing is ever read from a caller. The answer is one
// message: "ok", or the reason for the failure.
#pragma once

#include <sys/types.h>

#include "gpu/base/error.h"

// For the miner. Returns a listening socket that does not block, or -1 with errno set.
int reload_socket_listen(void);

// Returns the next caller's socket, or -1 if none waits. As with signals, only root and the miner's own user
// may ask; any other caller is refused here, and -1 is returned.
int reload_socket_accept(int listener);

// Tells the caller the outcome, and closes its socket. `failure` is NULL after a success. It never blocks.
void reload_socket_answer(int caller, const char *failure);

// For `adit reload`. Waits until that miner has taken or refused the new settings.
bool reload_socket_ask(pid_t miner, struct error *error);
