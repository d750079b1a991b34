// Joins a supervisor to the pools, and tells the log, systemd and the status endpoint how it goes.
#pragma once

#include <uv.h>

#include "daemon/device_selection.h"
#include "daemon/status/snapshot.h"

// Starts the workers. The arguments outlast the miner. With `config->shares` it stops at that many accepted
// ones.
struct miner *miner_create(const struct config *config, const struct device_list *list);

uv_loop_t *miner_loop(struct miner *miner);

// Connects to the config's pools, and mines until it is stopped. Returns an exit status or PROCESS_RESTART.
int miner_run(struct miner *miner);

// The latest snapshot.
const struct snapshot *miner_snapshot(const struct miner *miner);

// Any other handle on its loop has been closed.
void miner_destroy(struct miner *miner);
