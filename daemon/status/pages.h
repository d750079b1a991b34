// The endpoint's pages, as functions of a snapshot and its age in seconds. Their names and units are a
// promise to the operator's scripts: add to them, and change none.
#pragma once

#include <stdio.h>

#include "daemon/status/status.h"

// Why the rig is not earning, or NULL where it is.
const char *page_problem(const struct status *status, double age);

void page_write_status(const struct status *status, double age, FILE *out);
void page_write_metrics(const struct status *status, double age, FILE *out);
