// Apart from solver.c, so that a program can link a solver without a table of them all.
#include "gpu/solver.h"

bool solver_check_memory(const struct solver_setup *setup, size_t needed, size_t room, struct error *error)
{
    bool by_operator = setup->memory_limit && setup->memory_limit < room, on_gpu = setup->device->is_gpu;
    size_t limit = by_operator ? setup->memory_limit : room;
    if (needed <= limit)
        return true;
    const char *found = on_gpu ? "free" : "of memory";
    const char *cure =
        on_gpu ? "stop what else uses this card, or use a larger one" : "use a GPU or a larger machine";
    fail_as(error, ERROR_NO_ROOM, "found %zu MiB %s; %s needs %zu MiB%s: %s", limit / MIB,
            by_operator ? "allowed" : found, setup->algo->title, (needed + MIB - 1) / MIB,
            on_gpu ? "" : " on the CPU", by_operator ? "raise --max-memory" : cure);
    error->needed_bytes = needed;
    return false;
}
