// Chooses among the kinds of solver.
#include "gpu/solver.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

enum { WARMING_SEARCHES = 4, TIMED_SEARCHES = 8, BUSY_DEPTH = 3 };

const struct solver_kind *solver_next_kind(const struct algo *algo, bool on_gpu,
                                           const struct solver_kind *after)
{
    for (const struct solver_kind *kind = after ? after + 1 : solver_kinds; kind->ops; kind++)
        if (kind->on_gpu == on_gpu && is_one_of(algo->name, kind->algos))
            return kind;
    return NULL;
}

static struct solver *create_kind(const struct solver_kind *kind, const struct solver_setup *setup,
                                  struct error *error)
{
    struct solver *solver = kind->ops->create(setup, error);
    if (solver) {
        solver->ops = kind->ops;
        solver->layout = kind->layout;
    }
    return solver;
}

// Milliseconds a search with the queue kept full; infinite where the layout does not fit or does not work.
static double time_kind(const struct solver_kind *kind, const struct solver_setup *setup, struct error *error)
{
    struct solver *solver = create_kind(kind, setup, error);
    if (!solver)
        return INFINITY;
    struct search search = {.puzzle = puzzle_blank(setup->algo), .count = solver->batch};
    struct findings findings;
    uint64_t start = 0;
    bool working = true;
    for (unsigned queued = 0, collected = 0; working && collected < WARMING_SEARCHES + TIMED_SEARCHES;) {
        if (queued < collected + LESSER(solver->depth, BUSY_DEPTH)) {
            search.puzzle.header[0] = (uint8_t)queued++;
            working = kind->ops->queue(solver, &search, error);
        } else {
            working = kind->ops->collect(solver, &findings, error);
            start = ++collected == WARMING_SEARCHES ? uv_hrtime() : start;
        }
    }
    double milliseconds = (double)(uv_hrtime() - start) / 1e6 / TIMED_SEARCHES;
    kind->ops->destroy(solver);
    return working ? milliseconds : INFINITY;
}

// The table has the leanest layout last, so that its error is the one left when none fits.
static const struct solver_kind *fastest_kind(const struct solver_kind *first,
                                              const struct solver_setup *setup, struct error *error)
{
    const struct solver_kind *fastest = NULL;
    double least = INFINITY;
    char times[200] = "", line[256];
    for (const struct solver_kind *kind = first; kind;
         kind = solver_next_kind(setup->algo, first->on_gpu, kind)) {
        double milliseconds = time_kind(kind, setup, error);
        size_t used = strlen(times);
        snprintf(times + used, sizeof times - used,
                 isinf(milliseconds) ? "%s%s does not fit" : "%s%s %.2f ms", used ? ", " : "", kind->layout,
                 milliseconds);
        if (milliseconds < least) {
            least = milliseconds;
            fastest = kind;
        }
    }
    if (fastest) {
        snprintf(line, sizeof line, "chose layout %s (%s)", fastest->layout, times);
        setup->say(setup->context, line);
    }
    return fastest;
}

struct solver *solver_create(const struct solver_setup *setup, struct error *error)
{
    bool on_gpu = setup->device->is_gpu;
    const struct solver_kind *kind = solver_next_kind(setup->algo, on_gpu, NULL), *named = kind;
    if (!kind) {
        fail(error, "%s has no solver for %s", setup->algo->name, on_gpu ? "a GPU: use -d cpu" : "the CPU");
        return NULL;
    }
    // A name that is not this algorithm's is no error here: one miner may cross from algorithm to algorithm.
    while (named && !(setup->layout && is_one_of(setup->layout, named->layout)))
        named = solver_next_kind(setup->algo, on_gpu, named);
    if (named)
        kind = named;
    else if (solver_next_kind(setup->algo, on_gpu, kind))
        kind = fastest_kind(kind, setup, error);
    return kind ? create_kind(kind, setup, error) : NULL;
}
