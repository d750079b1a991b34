// The miner passes the pools' jobs to the workers' supervisor, and their shares back. It reports on both to
// the log, systemd and the status endpoint. `mine` and `demo` run it, on the loop's thread.
#pragma once

#include <uv.h>

#include "daemon/device_selection.h"
#include "daemon/status/snapshot.h"

// Starts the workers. The arguments must outlast the miner. If `config->shares` is set, it stops after
// that many accepted shares.
struct miner *miner_create(const struct config *config, const struct device_list *list);

// From now on, SIGHUP and `adit reload` make it read the program's arguments and config file again.
void miner_allow_reloads(struct miner *miner);

uv_loop_t *miner_loop(struct miner *miner);

// Connects to the config's pools, and mines until it is stopped. Returns an exit status.
int miner_run(struct miner *miner);

// The latest snapshot.
const struct snapshot *miner_snapshot(const struct miner *miner);

// The caller must have closed any handle of its own on the miner's loop.
void miner_destroy(struct miner *miner);
