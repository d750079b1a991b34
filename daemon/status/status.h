// What the miner knows about itself, as plain values. The loop's thread makes a new one each second, for the
// report in the log, for systemd and for the endpoint. It holds no password and no pointer but to constants.
#pragma once

#include "gpu/solver.h"
#include "stratum/settings.h"

enum worker_state {
    WORKER_STARTING,  // in its known-answer test
    WORKER_WAITING,   // for a job
    WORKER_PREPARING, // building a solver, a cache or a DAG
    WORKER_MINING,
    WORKER_HOT,      // paused by --temp-stop
    WORKER_BENCHED,  // sitting out after repeated faults
    WORKER_UNUSABLE, // too small for the work, or it failed its test
    WORKER_LOST,     // faulted, hung or off the bus
    WORKER_STATES,
};

// "starting", "waiting" and so on.
const char *worker_state_name(enum worker_state state);

// The pool's verdicts since the start.
struct share_counts {
    uint64_t accepted, rejected, stale, unanswered, dropped;
};

struct device_status {
    char label[16]; // "gpu0" or "cpu"; a second worker on a card is "gpu0.1", so no two are alike
    char name[256];
    char pci[16], uuid[48]; // empty for the CPU
    enum worker_state state;
    double rate;        // verified solutions, or hashes, a second over the last minute; 0 unless it mines
    uint64_t nonces;    // searched
    uint64_t solutions; // verified; for a hash search, the hits
    uint64_t invalid;   // failed the host's check, and were never sent
    struct share_counts shares;
    unsigned strikes;                   // faults in the last ten minutes
    double benched_seconds;             // left to sit out
    size_t memory_bytes;                // the solver's
    double celsius, watts, fan_percent; // NAN where unknown
};

struct pool_status {
    size_t index; // the one in use or being tried, as its place in the settings
    struct address address;
    bool tls;
    bool mining; // logged in, with a job
    uint64_t logins, jobs;
    double difficulty; // the current job's; 0 without one
    double round_trip; // seconds, of the last answered share; NAN before the first
};

struct status {
    const char *version;
    const struct algo *algo; // the current job's, or else the configured one
    double uptime;           // seconds
    double rate;             // the sum of the devices'; in H/s if algo_is_hash_search, else in sol/s
    double accepted_rate;    // what the accepted shares imply, since the start, in the same unit
    double watts;            // the sum over the cards that tell; NAN if none does
    uint64_t invalid;
    struct share_counts shares;
    struct pool_status pool;
    size_t device_count;
    struct device_status devices[DEVICES_MAX];
};
