// What the loop's thread knows of one device, and what it does for it ten times a second: it takes the
// worker's stats and the sensors' readings, and enforces the heat limit. A slot may be moved in memory.
#pragma once

#include "daemon/health/slowdown.h"
#include "daemon/health/temperature_limit.h"
#include "daemon/status/hashrate.h"
#include "daemon/status/pool_stats.h"
#include "daemon/workers/worker.h"

struct device_slot {
    struct device *device; // the slot's own copy
    unsigned id;           // in its worker's shares; never used for another slot
    struct worker *worker; // NULL for a card that was missing or unusable from the start
    struct worker_stats stats;
    double rate;
    struct hashrate hashrate;
    struct share_counts shares; // the miner counts these

    struct sensor_thread *sensors; // NULL where there is nothing to read
    struct reading reading;
    struct temperature_limit temperature_limit;

    struct recent_speed speed;
    bool is_slow;          // far below a card of the same model
    char slowness[128];    // how far
    bool loss_is_reported; // to the on-card-lost command
};

// For the device at `place` in the list.
struct device_slot device_slot_start(const struct device_list *list, size_t place, unsigned id,
                                     const struct worker_shared *shared,
                                     const struct worker_settings *settings);

// Whether the slot can go on after a reload, as the device at `place` in the new list.
bool device_slot_suits(const struct device_slot *slot, const struct device_list *list, size_t place);

// Takes the worker's stats.
void device_slot_refresh(struct device_slot *slot, const struct config *config);

// Takes the sensors' readings, and pauses or resumes the worker.
void device_slot_check_heat(struct device_slot *slot, const struct config *config);

// Sets `is_slow` in each slot, and logs the changes.
void device_slots_compare(struct device_slot *slots, size_t count);

// Runs the on-card-lost command for each card that has been lost since the last call.
void device_slots_report_losses(struct device_slot *slots, size_t count, const struct config *config);

void device_slot_ask_to_stop(struct device_slot *slot);

// Whether device_slot_destroy would return at once.
bool device_slot_has_ended(const struct device_slot *slot);

// Waits for the slot's threads, which have been asked to stop.
void device_slot_destroy(struct device_slot *slot);
