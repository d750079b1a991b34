#include "gpu/host/parallel.h"

#include <stdlib.h>
#include <string.h>

static bool check_memory(const struct solver_setup *setup, size_t needed, struct error *error)
{
    uint64_t present = uv_get_total_memory(), granted = uv_get_constrained_memory();
    if (granted)
        present = LESSER(present, granted);
    bool by_operator = setup->memory_limit && setup->memory_limit < present;
    size_t limit = by_operator ? setup->memory_limit : present;
    return needed <= limit ||
           fail(error, "found %zu MiB %s; %s needs %zu MiB on the CPU: %s", limit / MIB,
                by_operator ? "allowed" : "of memory", setup->algo->title, (needed + MIB - 1) / MIB,
                by_operator ? "raise --max-memory" : "use a GPU or a larger machine");
}

void *team_create(size_t size, const struct solver_setup *setup, size_t memory_bytes,
                  void (*run_search)(struct team *team), struct error *error)
{
    if (!check_memory(setup, memory_bytes, error))
        return NULL;
    struct team *team = must(calloc(1, size));
    team->solver = (struct solver){.depth = 1, .batch = 1, .memory_bytes = memory_bytes};
    team->setup = *setup;
    team->threads = setup->device->threads;
    team->run_search = run_search;
    team->candidates = must(calloc(HITS_MAX, setup->algo->candidate_words * sizeof(uint32_t)));
    return team;
}

void team_destroy(struct solver *solver)
{
    free(((struct team *)solver)->candidates);
    free(solver);
}

bool team_queue(struct solver *solver, const struct search *search, struct error *error)
{
    (void)error;
    ((struct team *)solver)->search = *search;
    return true;
}

bool team_collect(struct solver *solver, struct findings *findings, struct error *error)
{
    (void)error;
    struct team *team = (struct team *)solver;
    team->found = 0;
    team->run_search(team);
    unsigned found = team->found, kept = LESSER(found, HITS_MAX);
    *findings = (struct findings){.words = team->candidates, .count = kept, .lost = found - kept};
    findings->cut_short = team->cut_short;
    team->cut_short = false;
    return true;
}

void team_report(struct team *team, const uint32_t *words)
{
    size_t count = team->setup.algo->candidate_words, place = team->found++;
    if (place < HITS_MAX)
        memcpy(team->candidates + place * count, words, count * sizeof *words);
}

void team_report_distinct(struct team *team, const uint32_t *indices)
{
    for (unsigned i = 1; i < team->setup.algo->candidate_words; i++)
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (indices[earlier] == indices[i])
                return;
    team_report(team, indices);
}

struct shift {
    struct team *team;
    team_task *task;
    uint32_t count;
    atomic_uint next_task, next_thread;
};

static void work_shift(void *argument)
{
    struct shift *shift = argument;
    struct team *team = shift->team;
    unsigned thread = shift->next_thread++;
    for (uint32_t task; !team->cut_short && (task = shift->next_task++) < shift->count;)
        if (team->setup.cancelled(team->setup.context))
            team->cut_short = true;
        else
            shift->task(team, task, thread);
}

void team_run(struct team *team, uint32_t count, team_task *task)
{
    struct shift shift = {.team = team, .task = task, .count = count};
    uv_thread_t *helpers = must(calloc(team->threads, sizeof *helpers));
    unsigned started = 0;
    while (started + 1 < LESSER(team->threads, count) &&
           uv_thread_create(&helpers[started], work_shift, &shift) == 0)
        started++;
    work_shift(&shift);
    while (started)
        uv_thread_join(&helpers[--started]);
    free(helpers);
}
