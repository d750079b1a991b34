// The HTTP server of the read-only status endpoint. It answers on a thread of its own, from the latest
// snapshot, so no client can hold up the loop. The functions below are for the loop's thread.
#pragma once

#include "config/config.h"
#include "daemon/status/snapshot.h"

// Listens at the config's address, if it has one. If that fails, it logs a warning, and http_publish tries
// again. Until the first snapshot, the routes that need one answer 503.
struct http *http_start(const struct config *config);

// Takes reloaded settings. Fails if they name a new address that cannot be used.
bool http_reconfigure(struct http *http, const struct config *config, struct error *error);

// Goes back to the old settings, after this or a later step of a reload has failed.
void http_undo_reconfigure(struct http *http, const struct config *old);

// Copies the snapshot, ends requests that are past their deadline, and retries an address that failed. Call
// it about once a second: /healthz fails when the latest snapshot is over 30 s old.
void http_publish(struct http *http, const struct snapshot *snapshot);

void http_stop(struct http *http);
