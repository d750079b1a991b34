// The first lines of a miner's log: the version, the drivers, the devices and the pools.
#pragma once

#include "daemon/device_selection.h"

// Call it once. It may wait a moment for a driver.
void banner_log(const struct config *config, const struct device_list *list);
