// The cards' latest sensor readings, for the loop's thread. Each card is read by a thread of its own, so that
// one whose sensors block takes no other's with it.
#pragma once

#include "daemon/device_selection.h"
#include "gpu/runtime/sensors.h"

struct sensor_sample {
    struct reading reading;
    bool failed; // to give a temperature, or to answer for ten seconds
    struct error why;
};

// The list outlasts it.
struct sensor_threads *sensor_threads_start(const struct device_list *list);

// Before the first answer, and for the CPU, all is NAN and nothing has failed.
struct sensor_sample sensor_threads_read(struct sensor_threads *threads, size_t device);

// Waits for the threads, which a lost card may hold for ever.
void sensor_threads_stop(struct sensor_threads *threads);
