// A worker for each device, and the loop that watches over them: for signals, faults, hangs and heat. `mine`,
// `demo`, `bench` and `shallenge` all run on it. Every call and callback is on the loop's thread.
#pragma once

#include "daemon/device_selection.h"
#include "daemon/health/sensor_threads.h"
#include "daemon/health/strikes.h"
#include "daemon/health/temperature_limit.h"
#include "daemon/health/watchdog.h"
#include "daemon/status/hashrate.h"

struct crew_plan {
    const struct config *config; // it outlasts the crew, as the list does
    const struct device_list *list;
    const struct algo *algo;
    bool measuring; // for `bench`: a fixed sequence of nonces, no shares, and a stop when the work is done
    double seconds;
    uint64_t nonces;

    // Each may be NULL.
    void (*share)(void *context, const struct share *share);
    void (*tick)(void *context);   // ten times a second, with the members up to date
    void (*report)(void *context); // for --report-every; without it, the crew logs its rate
    void (*reload)(void *context);
    void *context;
};

// What the loop knows of one device.
struct member {
    const struct device *device;
    struct worker *worker; // NULL for a card that is missing
    struct tally tally;
    double rate;
    struct reading reading;
    struct strikes strikes;
    struct meter meter;
    struct watchdog watchdog;
    struct thermostat thermostat;
};

// Its owner reads `loop`, `members` and `stopping`, and may point `config` at reloaded settings.
struct crew {
    uv_loop_t loop;
    struct member members[DEVICES_MAX];
    size_t count;
    const struct config *config;
    bool stopping;

    struct crew_plan plan;
    struct workplace workplace;
    struct gauges *gauges;
    uv_async_t wake;
    uv_timer_t timer;
    double last_tick, last_report;
    int status;
    struct member *culprit; // of the fault that ends the process
};

struct crew *crew_start(const struct crew_plan *plan);

// The job to search from now on; NULL for none.
void crew_post(struct crew *crew, struct job *job);

// Runs the loop until something calls `crew_stop`, hands over the shares that wait, and returns that status.
// The loop still works afterwards.
int crew_run(struct crew *crew);

// Stops the workers, and sets the process its deadline. The first call counts.
void crew_stop(struct crew *crew, int status);

// The owner has closed its own handles. After a GPU fault this ends the process, since a thread may be stuck.
void crew_destroy(struct crew *crew);

// Brings the members up to date. Returns the sum of their rates.
double crew_refresh(struct crew *crew);

// The sum over the cards that tell, each once; NAN if none does.
double crew_watts(const struct crew *crew);
