// What a mining worker does about faults: it counts strikes, sits out the wait that each earns, and tells
// when a card is lost. A stop or a reload ends any wait.
#pragma once

#include "daemon/workers/worker_thread.h"

// Starts as zeros.
struct recovery {
    struct strikes strikes;
    double seconds_at_strike; // the worker's seconds of searching at the last strike
    unsigned failures;        // since the device was last ready to search
    unsigned absences;        // starts in a row that did not find the card
};

// Reads the card's strikes, and sits out what is left of its wait.
void recovery_begin(struct worker *worker, struct recovery *recovery);

// For ERROR_DEVICE_LOST. Kills the solver process, and returns when it is time to start another.
void recovery_after_fault(struct worker *worker, struct recovery *recovery, const struct error *error);

// The device is ready to search.
void recovery_note_ready(struct worker *worker, struct recovery *recovery);

// Forgives the strikes of a device that has searched long enough since the last.
void recovery_note_search(struct worker *worker, struct recovery *recovery);
