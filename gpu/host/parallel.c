#include "gpu/host/parallel.h"

#include <stdlib.h>
#include <string.h>

// What the machine has, or its control group where that is less.
static size_t host_memory(void)
{
    uint64_t present = uv_get_total_memory(), granted = uv_get_constrained_memory();
    return granted ? LESSER(present, granted) : present;
}

void *host_create(size_t size, const struct solver_setup *setup, size_t memory_bytes,
                  void (*run_search)(struct host_solver *host), struct error *error)
{
    if (!solver_check_memory(setup, memory_bytes, host_memory(), error))
        return NULL;
    struct host_solver *host = must(calloc(1, size));
    host->solver = (struct solver){.depth = 1, .batch = 1, .memory_bytes = memory_bytes};
    host->setup = *setup;
    host->threads = setup->device->threads;
    host->run_search = run_search;
    host->candidates = must(calloc(HITS_MAX, setup->algo->candidate_words * sizeof(uint32_t)));
    return host;
}

void host_destroy(struct solver *solver)
{
    free(((struct host_solver *)solver)->candidates);
    free(solver);
}

bool host_queue(struct solver *solver, const struct search *search, struct error *error)
{
    (void)error;
    ((struct host_solver *)solver)->search = *search;
    return true;
}

bool host_collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    (void)error;
    struct host_solver *host = (struct host_solver *)solver;
    host->found = 0;
    host->run_search(host);
    unsigned found = host->found, kept = LESSER(found, HITS_MAX);
    *candidates = (struct candidates){.words = host->candidates, .count = kept, .lost = found - kept};
    candidates->cut_short = host->cut_short;
    host->cut_short = false;
    return true;
}

void host_report(struct host_solver *host, const uint32_t *words)
{
    size_t count = host->setup.algo->candidate_words, place = host->found++;
    if (place < HITS_MAX)
        memcpy(host->candidates + place * count, words, count * sizeof *words);
}

void host_report_distinct(struct host_solver *host, const uint32_t *indices)
{
    for (unsigned i = 1; i < host->setup.algo->candidate_words; i++)
        for (unsigned earlier = 0; earlier < i; earlier++)
            if (indices[earlier] == indices[i])
                return;
    host_report(host, indices);
}

// What the threads of one parallel_run share.
struct task_queue {
    struct host_solver *host;
    parallel_task *task;
    uint32_t count;
    atomic_uint next_task, next_thread;
};

static void take_tasks(void *argument)
{
    struct task_queue *queue = argument;
    struct host_solver *host = queue->host;
    unsigned thread = queue->next_thread++;
    for (uint32_t task; !host->cut_short && (task = queue->next_task++) < queue->count;)
        if (host->setup.cancelled(host->setup.context))
            host->cut_short = true;
        else
            queue->task(host, task, thread);
}

void parallel_run(struct host_solver *host, uint32_t count, parallel_task *task)
{
    struct task_queue queue = {.host = host, .task = task, .count = count};
    uv_thread_t *helpers = must(calloc(host->threads, sizeof *helpers));
    unsigned started = 0;
    while (started + 1 < LESSER(host->threads, count) &&
           uv_thread_create(&helpers[started], take_tasks, &queue) == 0)
        started++;
    take_tasks(&queue);
    while (started)
        uv_thread_join(&helpers[--started]);
    free(helpers);
}
