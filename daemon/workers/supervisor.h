// A worker for each device, and the event loop that watches over them. `mine`, `demo`, `bench` and
// `shallenge` all run on it. Every call and callback is on the loop's thread.
#pragma once

#include "daemon/workers/device_slot.h"

struct supervisor_plan {
    const struct config *config; // it outlasts the supervisor, or lasts until it is replaced
    const struct device_list *list;
    worker_routine *routine; // mining_routine or benchmark_routine
    double seconds;          // of searching, for each worker; 0 for no limit
    struct nonce_rules nonce_rules;

    // Each may be NULL.
    void (*share)(void *context, const struct share *share);
    // The current job is too large for every device. Without this callback, that means that none can be used.
    void (*refuse)(void *context, const struct job *job, const char *reason);
    void (*tick)(void *context);   // ten times a second, with the slots up to date
    void (*report)(void *context); // for --report-every; without it, the supervisor logs its rate
    void (*reload)(void *context);
    void *context;
};

struct supervisor {
    // Its owner may read these.
    uv_loop_t loop;
    struct device_slot slots[DEVICES_MAX];
    size_t count;
    const struct config *config;
    bool stopping;
    uint64_t removed_invalid; // the invalid results of devices that a reload has removed

    struct supervisor_plan plan;
    struct worker_shared shared;
    struct removed_slot *removed; // a list of those whose threads have not ended yet
    unsigned next_id;
    uv_async_t wake;
    uv_timer_t timer;
    double last_report;
    double refused_job; // when the job that was refused last had been posted
    int status;
};

struct supervisor *supervisor_start(const struct supervisor_plan *plan);

// For a reload. Starts the devices that are new and stops those that are gone. The others keep their counts,
// and mine on unless their algorithm, layout or limits have changed. Benched cards are freed.
void supervisor_reconfigure(struct supervisor *supervisor, const struct config *config,
                            const struct device_list *list);

// The job to search from now on; NULL for none.
void supervisor_post(struct supervisor *supervisor, struct job *job);

// Runs the loop until something calls `supervisor_stop`, hands over the shares of the last searches, and
// returns that status. The loop still works afterwards.
int supervisor_run(struct supervisor *supervisor);

// Stops the workers, and sets the process its deadline. The first call counts.
void supervisor_stop(struct supervisor *supervisor, int status);

// The owner has closed its own handles.
void supervisor_destroy(struct supervisor *supervisor);

// The slot of a share's `worker`; NULL if a reload has removed it.
struct device_slot *supervisor_find_slot(struct supervisor *supervisor, unsigned id);

// Brings the slots up to date. Returns the sum of their rates.
double supervisor_refresh(struct supervisor *supervisor);

// The sum over the cards that report their power, each once; NAN if none does.
double supervisor_watts(const struct supervisor *supervisor);
