// A snapshot as JSON, for /status and for a JSON log. Operators' scripts rely on the names and units: add to
// them, and change none. Each function returns a new reference.
#pragma once

#include <jansson.h>

#include "daemon/status/snapshot.h"

// The whole of /status. `age` is the snapshot's, in seconds.
json_t *snapshot_json(const struct snapshot *snapshot, double age);

// One member of its `devices`.
json_t *device_json(const struct device_snapshot *device);

json_t *history_json(const struct history *history);

// The fields of the log's line about one share.
json_t *verdict_json(const char *device, const char *result, const struct verdict *verdict);
