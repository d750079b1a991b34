// Chooses among the kinds of solver.
#include "gpu/solver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARMING_SEARCHES = 4, TIMED_SEARCHES = 9, BUSY_DEPTH = 3 };

const struct solver_kind *solver_next_kind(const struct algo *algo, bool on_gpu,
                                           const struct solver_kind *after)
{
    for (const struct solver_kind *kind = after ? after + 1 : solver_kinds; kind->ops; kind++)
        if (kind->on_gpu == on_gpu && is_one_of(algo->name, kind->algos))
            return kind;
    return NULL;
}

bool solver_retarget(struct solver *solver, uint64_t period, struct error *error)
{
    return !solver->ops->retarget || solver->ops->retarget(solver, period, error);
}

static struct solver *create_kind(const struct solver_kind *kind, const struct solver_setup *setup,
                                  struct error *error)
{
    struct solver *solver = kind->ops->create(setup, error);
    if (!solver)
        return NULL;
    solver->ops = kind->ops;
    solver->layout = kind->layout;
    if (setup->algo->period_blocks && !solver_retarget(solver, setup->period, error)) {
        solver->ops->destroy(solver);
        return NULL;
    }
    return solver;
}

static int compare_seconds(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

// The median time of a search by the card's own clock, with the queue kept full. A host that stalls, as a
// weak one does when twelve cards start at once, thus cannot make a layout look slow.
static bool time_searches(struct solver *solver, const struct solver_setup *setup, double *median,
                          struct error *error)
{
    struct search search = {.puzzle = puzzle_blank(setup->algo), .count = solver->batch};
    search.puzzle.height = setup->period * setup->algo->period_blocks;
    search.puzzle.dataset = setup->dataset;
    double seconds[WARMING_SEARCHES + TIMED_SEARCHES];
    for (unsigned queued = 0, collected = 0; collected < COUNT_OF(seconds); collected++) {
        if (setup->cancelled(setup->context))
            return fail_as(error, ERROR_CANCELLED, "cancelled");
        while (queued < collected + LESSER(solver->depth, BUSY_DEPTH)) {
            search.puzzle.header[0] = (uint8_t)queued++;
            if (!solver->ops->queue(solver, &search, error))
                return false;
        }
        struct candidates candidates = {0};
        if (!solver->ops->collect(solver, &candidates, error))
            return false;
        seconds[collected] = candidates.ended - candidates.began;
    }
    qsort(seconds + WARMING_SEARCHES, TIMED_SEARCHES, sizeof *seconds, compare_seconds);
    *median = seconds[WARMING_SEARCHES + TIMED_SEARCHES / 2];
    return true;
}

static bool time_kind(const struct solver_kind *kind, const struct solver_setup *setup, double *seconds,
                      struct error *error)
{
    struct solver *solver = create_kind(kind, setup, error);
    if (!solver)
        return false;
    bool timed = time_searches(solver, setup, seconds, error);
    solver->ops->destroy(solver);
    return timed;
}

// Whether the error concerns one layout alone, so that another is worth trying.
static bool is_refusal(const struct error *error)
{
    return error->kind == ERROR_NO_ROOM || error->kind == ERROR_UNSUPPORTED || error->kind == ERROR_OTHER;
}

static const struct solver_kind *fastest_kind(const struct solver_kind *first,
                                              const struct solver_setup *setup, struct error *error)
{
    const struct solver_kind *fastest = NULL;
    struct error least_need = {0};
    double least_seconds = 0;
    char times[200] = "", line[256];
    for (const struct solver_kind *kind = first; kind;
         kind = solver_next_kind(setup->algo, first->on_gpu, kind)) {
        char outcome[32];
        double seconds = 0;
        if (time_kind(kind, setup, &seconds, error)) {
            snprintf(outcome, sizeof outcome, "%.2f ms", 1e3 * seconds);
            if (!fastest || seconds < least_seconds) {
                least_seconds = seconds;
                fastest = kind;
            }
        } else if (is_refusal(error)) {
            snprintf(outcome, sizeof outcome, error->kind == ERROR_NO_ROOM ? "does not fit" : "cannot run");
            if (!least_need.needed_bytes ||
                (error->needed_bytes && error->needed_bytes < least_need.needed_bytes))
                least_need = *error;
        } else {
            return NULL;
        }
        size_t used = strlen(times);
        snprintf(times + used, sizeof times - used, "%s%s %s", used ? ", " : "", kind->layout, outcome);
    }
    if (!fastest) {
        *error = least_need;
        return NULL;
    }
    snprintf(line, sizeof line, "chose layout %s (%s)", fastest->layout, times);
    setup->say(setup->context, line);
    return fastest;
}

struct solver *solver_create(const struct solver_setup *setup, struct error *error)
{
    bool on_gpu = setup->device->is_gpu;
    const struct solver_kind *kind = solver_next_kind(setup->algo, on_gpu, NULL), *named = kind;
    if (!kind) {
        fail_as(error, ERROR_UNSUPPORTED, "%s has no solver for %s", setup->algo->name,
                on_gpu ? "a GPU: use -d cpu" : "the CPU");
        return NULL;
    }
    // A layout that this algorithm lacks is no error here, because one miner may go from one to the next.
    while (named && !(setup->layout && is_one_of(setup->layout, named->layout)))
        named = solver_next_kind(setup->algo, on_gpu, named);
    if (named)
        kind = named;
    else if (solver_next_kind(setup->algo, on_gpu, kind))
        kind = fastest_kind(kind, setup, error);
    return kind ? create_kind(kind, setup, error) : NULL;
}
