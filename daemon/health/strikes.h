// A card's recent faults, kept across restarts. Each card has a file of its own in the state directory, so
// that processes on different cards never write the same one:
//
//     strikes-GPU-UUID.json    {"version": 1, "faults": [UNIX_SECONDS, ...]}
#pragma once

#include <stdint.h>

#include "gpu/base/error.h"

enum { STRIKES_TO_BENCH = 3, STRIKE_SECONDS = 600, BENCH_SECONDS = 3600 };

struct strikes {
    int64_t times[STRIKES_TO_BENCH]; // the latest, oldest first
    unsigned count;
};

// A card without a file has none. So has one whose file is damaged, which fails.
bool strikes_load(struct strikes *strikes, const char *directory, const char *uuid, int64_t now,
                  struct error *error);

void strikes_add(struct strikes *strikes, int64_t now);

// Replaces the file in one step.
bool strikes_save(const struct strikes *strikes, const char *directory, const char *uuid,
                  struct error *error);

// Calls `found` with the UUID of each card whose last fault came at `since` or later.
void strikes_find_since(const char *directory, int64_t since, int64_t now,
                        void (*found)(void *context, const char *uuid), void *context);

// Those of the last STRIKE_SECONDS.
unsigned strikes_recent(const struct strikes *strikes, int64_t now);

// What is left of the time that the card sits out; 0 for one that may mine.
int64_t strikes_benched_seconds(const struct strikes *strikes, int64_t now);
