// A worker for each device, and the loop that watches over them: for signals, faults, hangs and heat. `mine`,
// `demo`, `bench` and `shallenge` all run on it. Every call and callback is on the loop's thread.
#pragma once

#include "daemon/device_selection.h"
#include "daemon/health/sensor_threads.h"
#include "daemon/health/strikes.h"
#include "daemon/health/temperature_limit.h"
#include "daemon/health/watchdog.h"
#include "daemon/status/hashrate.h"
#include "daemon/status/pool_stats.h"

struct supervisor_plan {
    const struct config *config; // it outlasts the supervisor, as the list does
    const struct device_list *list;
    const struct algo *algo;
    bool measuring; // for `bench`: a fixed sequence of nonces, no shares, and a stop when the work is done
    double seconds;
    uint64_t nonces;

    // Each may be NULL.
    void (*share)(void *context, const struct share *share);
    void (*tick)(void *context);   // ten times a second, with the slots up to date
    void (*report)(void *context); // for --report-every; without it, the supervisor logs its rate
    void (*reload)(void *context);
    void *context;
};

// What the loop knows of one device.
struct device_slot {
    const struct device *device;
    struct worker *worker; // NULL for a card that is missing
    struct worker_stats stats;
    double rate;
    struct reading reading;
    struct strikes strikes;
    struct hashrate hashrate;
    struct share_counts shares; // the miner counts these
    struct watchdog watchdog;
    struct temperature_limit temperature_limit;
};

// Its owner reads `loop`, `slots` and `stopping`, and may point `config` at reloaded settings.
struct supervisor {
    uv_loop_t loop;
    struct device_slot slots[DEVICES_MAX];
    size_t count;
    const struct config *config;
    bool stopping;

    struct supervisor_plan plan;
    struct worker_shared shared;
    struct sensor_threads *sensors;
    uv_async_t wake;
    uv_timer_t timer;
    double last_tick, last_report;
    int status;
    struct device_slot *culprit; // of the fault that ends the process
};

struct supervisor *supervisor_start(const struct supervisor_plan *plan);

// The job to search from now on; NULL for none.
void supervisor_post(struct supervisor *supervisor, struct job *job);

// Runs the loop until something calls `supervisor_stop`, hands over the shares that wait, and returns that
// status. The loop still works afterwards.
int supervisor_run(struct supervisor *supervisor);

// Stops the workers, and sets the process its deadline. The first call counts.
void supervisor_stop(struct supervisor *supervisor, int status);

// The owner has closed its own handles. After a GPU fault this ends the process, since a thread may be stuck.
void supervisor_destroy(struct supervisor *supervisor);

// Brings the slots up to date. Returns the sum of their rates.
double supervisor_refresh(struct supervisor *supervisor);

// The sum over the cards that tell, each once; NAN if none does.
double supervisor_watts(const struct supervisor *supervisor);
