// What the miner knows about itself at one moment, as plain values. The loop's thread takes a new snapshot
// each second, for the log, for systemd and for the status endpoint. A snapshot holds no wallet or password,
// and points only to constants, so it can be copied to another thread.
#pragma once

#include "daemon/device_list.h"
#include "daemon/status/history.h"
#include "daemon/status/pool_stats.h"
#include "daemon/workers/worker_state.h"
#include "gpu/runtime/sensors.h"

struct device_snapshot {
    char label[16]; // "gpu0" or "cpu"; a second worker on a card is "gpu0.1", so no two are alike
    char name[256];
    char pci[16], uuid[48]; // empty for the CPU
    char layout[64];        // the solver's; empty before there is one
    enum worker_state state;
    char reason[REASON_SIZE]; // why it does not mine, or how slow it is; empty where all is well
    bool is_slow;             // far below a card of the same model
    double rate;              // verified solutions, or hashes, a second over the last minute
    double rate_per_watt;     // of the whole card, where several workers share one; NAN if not known
    uint64_t nonces;          // searched
    uint64_t solutions;       // verified; for a hash search, the hits
    uint64_t invalid;         // failed the host's check, and were never sent
    struct share_counts shares;
    unsigned strikes;       // faults in a row
    double benched_seconds; // until it is tried again
    size_t memory_bytes;    // the solver's
    struct reading reading;
    bool limit_unenforced; // the operator set a temperature limit, but the sensor cannot be read
};

struct pool_snapshot {
    size_t index; // the pool in use or being tried, as its place in the settings
    struct address address;
    bool tls, tls_verified;
    bool mining; // logged in, with a job
    uint64_t logins, jobs;
    double difficulty; // the current job's; 0 without one
    double round_trip; // seconds, of the last answered share; NAN before the first
};

struct snapshot {
    const char *version, *commit;
    char rig[128];           // the first pool's worker name, or else the short host name
    char coin[16];           // empty if not known
    char driver[192];        // the cards' drivers, with their versions; empty if not known
    const struct algo *algo; // the current job's, or else the configured one
    double uptime;           // seconds

    // Rates are in H/s if algo_is_hash_search, and otherwise in sol/s.
    double rate;                              // the sum of the devices'
    double accepted_rate, accepted_hour_rate; // by accepted shares: since the start, and in the last hour
    double watts;                             // the sum over the cards that report it; NAN if none does
    bool watts_are_partial;                   // a device that mines reports no power
    double rate_per_watt;                     // NAN if the power is partial or not known
    struct history history;

    uint64_t invalid;
    struct share_counts shares;
    struct pool_snapshot pool;
    size_t device_count;
    struct device_snapshot devices[DEVICES_MAX];
};

struct supervisor;

// Fills in everything but `uptime` and `history`, which the caller keeps up.
void snapshot_take(struct snapshot *snapshot, const struct supervisor *supervisor,
                   const struct pool_stats *stats, struct failover_state pools);

// Why the rig is not earning, or NULL if it is. `age` is the snapshot's, in seconds.
const char *snapshot_problem(const struct snapshot *snapshot, double age);

// The word for a throttle reason, in JSON and in the metrics.
const char *throttle_name(enum throttle throttle);

// Whether the device mines, but heat or its power supply holds it back. A power limit and a clock setting do
// not count, since miners choose those.
bool snapshot_is_throttled(const struct device_snapshot *device);
