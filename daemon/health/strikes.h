// A card's faults, which are called strikes, and the wait that each earns it. The wait doubles with every
// strike in a row, so that a card with a bad day is back in seconds and a broken one costs the rig next to
// nothing.
//
// Strikes are kept across restarts. Each card has a file of its own in the state folder, so that processes on
// different cards never write the same one. Times are Unix seconds:
//
//     strikes-GPU-UUID.json    {"version": 1, "faults": [TIME, ...], "in_a_row": N, "wait_until": TIME}
//
// Release 0.1.0 wrote only "faults". Such a file keeps its meaning: the faults of the last ten minutes count,
// and three of them within ten minutes bench the card for an hour.
#pragma once

#include <stdint.h>

#include "gpu/base/error.h"

enum {
    STRIKES_TO_BENCH = 3,          // from this strike on, a waiting card is shown as benched
    STRIKE_WAIT_MAX = 3600,        // seconds
    STRIKES_FORGIVEN_AFTER = 3600, // seconds of mining without a fault
};

// Starts as zeros.
struct strikes {
    unsigned in_a_row;
    int64_t wait_until;
    int64_t times[STRIKES_TO_BENCH]; // of the latest faults, oldest first
    unsigned time_count;
};

// Returns the seconds to wait: 1, 2, 4 and so on.
unsigned strikes_add(struct strikes *strikes, int64_t now);

// What is left of the wait; 0 for a card that may mine.
unsigned strikes_wait_left(const struct strikes *strikes, int64_t now);

// The same for a card that is benched, and 0 for any other.
unsigned strikes_benched_seconds(const struct strikes *strikes, int64_t now);

// `seconds` is how long the card has mined since its last strike.
bool strikes_are_forgiven(const struct strikes *strikes, double seconds);

// A card without a file has no strikes. Nor has one whose file is damaged, and then the call fails.
bool strikes_load(struct strikes *strikes, const char *folder, const char *uuid, int64_t now,
                  struct error *error);

// Waits for the disk. A card without strikes loses its file.
bool strikes_save(const struct strikes *strikes, const char *folder, const char *uuid, struct error *error);

// Calls `found` with the UUID of each card whose last fault came at `since` or later.
void strikes_find_since(const char *folder, int64_t since, int64_t now,
                        void (*found)(void *context, const char *uuid), void *context);
