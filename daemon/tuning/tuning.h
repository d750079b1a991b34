// The miner's side of power limits, clocks and fans. It never sets one itself: a miner that runs as root has
// a child do it, and any other finds what the service's `adit tune apply` has done.
#pragma once

#include "config/settings.h"
#include "daemon/device_list.h"

// Marks each card that does not have its settings as unusable. It may wait for the driver, so the loop's
// thread does not call it. Calls must not overlap.
void tuning_prepare(const struct config *config, struct device_list *list);

// Takes back what the last tuning_prepare changed, for a reload that has failed after it. It may wait too.
void tuning_undo(void);

// Lets the child restore the cards, and gives it a moment. It finishes by itself if it needs longer.
void tuning_end(void);
