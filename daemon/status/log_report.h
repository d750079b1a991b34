// What the log says about the miner's work: the banner at the start, each share, and the regular report.
#pragma once

#include "daemon/device_selection.h"
#include "daemon/status/snapshot.h"

enum { REPORT_SIZE = 1536 };

// The version, the devices and the pools.
void log_report_banner(const struct config *config, const struct device_list *list);

void log_report_job(const struct job *job, bool is_news);
void log_report_share(const char *device, const struct verdict *verdict);

// A line for each device, and then the summary.
void log_report_snapshot(const struct snapshot *snapshot);

// Writes the summary, which systemd shows too: the totals, and each device that has a problem.
void log_report_summary(const struct snapshot *snapshot, char text[REPORT_SIZE]);
