// From what the operator chose to the devices that are there. Listing the GPUs can take seconds, so the
// loop's thread makes none of these calls.
#pragma once

#include "config/config.h"
#include "daemon/device_list.h"

// 0 threads means one for each core.
struct device devices_cpu(unsigned threads);

// Every GPU, under the number that the rig remembers for it, and with the missing ones. Fails where none is
// there.
bool devices_list_gpus(const struct config *config, struct device_list *gpus, struct error *error);

// For a command that runs once. The list has no missing card, and to name one is an error. Returns an exit
// status. `algo` may be NULL.
int devices_choose(const struct config *config, const struct algo *algo, struct device_list *list,
                   struct error *error);

// For `tune`. Missing cards stay in the list. It remembers the cards' numbers as the miner does, so that a
// card which drops out hands its settings to no other. But root must not trust the miner's state folder, so
// it has one of its own. Returns an exit status.
int devices_choose_for_tuning(const struct config *config, struct device_list *list, struct error *error);

// For `mine`. Missing cards stay in the list, even where this fails because no other is left. The cards that
// are there are noted in the state folder. Returns an exit status.
int devices_choose_for_mining(const struct config *config, struct device_list *list, struct error *error);

bool devices_have_gpu(const struct device_list *list);

// The algorithm's rough rate on the fastest kind of device in the list.
double devices_rough_rate(const struct device_list *list, const struct algo *algo);
