// A card's latest sensor readings, for the loop's thread. Each card is read by a thread of its own, so that
// one whose sensors block takes no other's with it.
#pragma once

#include "gpu/runtime/sensors.h"

struct sensor_sample {
    struct reading reading;
    bool failed; // to give a temperature, or to answer for ten seconds
    struct error why;
};

// The card outlasts the thread.
struct sensor_thread *sensor_thread_start(const struct device *card);

// Call it ten times a second. Before the first answer all is NAN, and nothing has failed. NULL stands for the
// CPU, whose reading always fails.
struct sensor_sample sensor_thread_read(struct sensor_thread *sensors);

void sensor_thread_ask_to_stop(struct sensor_thread *sensors);
bool sensor_thread_has_ended(const struct sensor_thread *sensors);

// Waits for the thread, which has been asked to stop. A lost card may hold it for ever.
void sensor_thread_destroy(struct sensor_thread *sensors);
