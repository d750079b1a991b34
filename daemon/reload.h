// Reads the settings again, on one of libuv's threads, since a file or the driver may block.
#pragma once

#include <uv.h>

#include "config/config.h"

struct reload {
    struct config *config; // the new settings, which `done` takes over; NULL where they cannot be used
    struct error error;
    bool needs_restart; // for another algorithm, other devices or other limits, which have been checked

    uv_work_t work;
    const struct config *old;
    void (*done)(struct reload *reload);
    void *context;
};

// `old`, `done` and `context` are filled in. The struct and `old` last until `done` has run, on the loop.
void reload_start(uv_loop_t *loop, struct reload *reload);
