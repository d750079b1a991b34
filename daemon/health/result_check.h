// Keeps an eye on what a device reports. It warns of invalid and lost results, and tells when they are so
// wrong, or so scarce, that the solver should be built again: a DAG that went bad stays bad.
#pragma once

#include "gpu/search.h"

// Starts as zeros.
struct result_check {
    uint64_t results, invalid;
    unsigned invalid_run;
    double overdue; // the results to be expected of the searches since the last valid one
    double next_invalid_warning, next_loss_warning;
};

// Returns whether the solver can still be trusted. `now` is in seconds.
bool result_check_update(struct result_check *check, const struct device *device, const struct search *search,
                         const struct check_result *checked, double now);
