// A card that makes 60 MH/s, more while the DAG is small enough for its cache, and half from 4 GiB on. Each
// chunk after the first costs it 0.01 MH/s.
#include "gpu/dag_trial.h"

static bool room(const struct solver_setup *setup, size_t *bytes, struct error *error)
{
    (void)error;
    *bytes = LESSER(setup->memory_limit ? setup->memory_limit : SIZE_MAX, setup->device->memory_bytes);
    return true;
}

static bool measure(const struct solver_setup *setup, size_t dag_mib, size_t chunk_mib, double *rate,
                    struct error *error)
{
    size_t later_chunks = (dag_mib - 1) / chunk_mib;
    *rate = (dag_mib < 512 ? 120e6 : dag_mib < 4096 ? 60e6 : 30e6) - 1e4 * (double)later_chunks;
    return dag_mib * MIB <= setup->device->memory_bytes || fail(error, "out of memory");
}

const struct dag_trial *const dag_trial = &(const struct dag_trial){room, measure};
