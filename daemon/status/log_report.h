// The status snapshot, and verdicts, in words for the log and for systemd.
#pragma once

#include "daemon/device_selection.h"
#include "daemon/status/status.h"
#include "stratum/failover.h"

enum { REPORT_SIZE = 1536 };

// The version, the devices and the pools.
void report_banner(const struct config *config, const struct device_list *list);

void report_verdict(const char *device, const struct verdict *verdict);

// One line with the totals, and with each device that is out of work for a reason of its own.
void report_summary(const struct status *status, char text[REPORT_SIZE]);

// Logs a line for each device, and then the summary.
void report_status(const struct status *status);
