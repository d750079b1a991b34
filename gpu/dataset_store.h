// The datasets in use. Each is built once, by the first thread that needs it, and freed by the last.
#pragma once

#include "gpu/solver.h"

struct dataset_store *dataset_store_create(void);

// Every dataset has been released.
void dataset_store_destroy(struct dataset_store *store);

// The dataset of the setup's algorithm. Where it is not built yet, this takes seconds, and uses the setup's
// callbacks. A thread holds one dataset at most.
const struct dataset *dataset_store_acquire(struct dataset_store *store, const struct solver_setup *setup,
                                            unsigned epoch, struct error *error);

// Takes NULL for `dataset`.
void dataset_store_release(struct dataset_store *store, const struct dataset *dataset);
