// The read-only status endpoint: /metrics, /status and /healthz. It answers on a thread of its own, from the
// latest snapshot, so no client can hold up the loop. These calls are for one thread.
#pragma once

#include "gpu/base/error.h"
#include "stratum/settings.h"

struct status;

// The host is an IP literal. Fails, naming address and port, where it cannot listen. Until the first snapshot
// every route answers 503.
struct api *api_start(const struct address *address, struct error *error);

// Copies the snapshot, which holds no pointer to anything that can end. Call it about once a second: /healthz
// fails when the latest is over 30 s old. Takes NULL for `api`.
void api_publish(struct api *api, const struct status *status);

// Takes NULL.
void api_stop(struct api *api);
