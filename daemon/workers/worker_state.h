// What a device is doing, as the log and the status endpoint name it.
#pragma once

enum worker_state {
    WORKER_STARTING,  // in its known-answer test
    WORKER_WAITING,   // for a job
    WORKER_PREPARING, // building a solver, a cache or a DAG
    WORKER_MINING,
    // The states from here on mean that something is wrong with the device itself.
    WORKER_HOT,      // paused by a temperature limit
    WORKER_BENCHED,  // left idle for a while after repeated faults
    WORKER_UNUSABLE, // too small for the work, or it failed its test
    WORKER_LOST,     // faulted, hung or off the bus
    WORKER_STATES,
};

// "starting", "waiting" and so on.
const char *worker_state_name(enum worker_state state);
