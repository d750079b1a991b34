// A snapshot in Prometheus's text format, for /metrics. A figure that is not known has no sample. Operators'
// alerts and dashboards rely on the names and units: add to them, and change none.
#pragma once

#include <stdio.h>

#include "daemon/status/snapshot.h"

// `age` is the snapshot's, in seconds.
void prometheus_write(const struct snapshot *snapshot, double age, FILE *out);
