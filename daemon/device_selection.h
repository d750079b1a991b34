// From what the operator chose to the devices that are there.
#pragma once

#include "config/config.h"
#include "gpu/solver.h"

struct device_list {
    struct device devices[DEVICES_MAX];
    bool missing[DEVICES_MAX]; // chosen or struck, but not found; it has a label and a name
    size_t count;
};

// What a driver may take to start a rig of twelve cards.
enum { DRIVER_SECONDS = 60 };

// Returns their count; 0 with the reason. Only the first call asks the driver. A card that fell off the bus
// can block that for ever, so no call waits beyond `seconds` after the first.
size_t devices_wait_for_gpus(double seconds, const struct device **gpus, struct error *error);

// 0 threads means one for each core.
struct device devices_cpu(unsigned threads);

// All that could be chosen; 0 with the reason.
size_t devices_gpus(const struct config *config, const struct device **gpus, struct error *error);

// Returns an exit status. `algo` may be NULL. Only `mine` goes on without a chosen card, where others are
// left.
int devices_choose(const struct config *config, const struct algo *algo, struct device_list *list,
                   struct error *error);

bool devices_have_gpu(const struct device_list *list);

// The algorithm's rough rate on the fastest kind of device in the list.
double devices_rough_rate(const struct device_list *list, const struct algo *algo);

// "gpu0 (0000:0a:00.0)", because numbers shift when a card drops out; or "cpu".
struct device_title {
    char text[40];
};
struct device_title device_title(const struct device *device);
