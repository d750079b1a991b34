// What the log says about the miner's work: each job, each share, and the regular report.
#pragma once

#include "daemon/status/snapshot.h"

enum { REPORT_SIZE = 1536 };

void log_report_job(const struct job *job, bool is_news);
void log_report_share(const char *device, const struct verdict *verdict);

// A line for each device, and then the summary.
void log_report_snapshot(const struct snapshot *snapshot);

// Writes the summary, which systemd shows too: the totals, and each device that has a problem.
void log_report_summary(const struct snapshot *snapshot, char text[REPORT_SIZE]);
