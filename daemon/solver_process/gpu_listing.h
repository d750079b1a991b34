// Lists the machine's GPUs. Each is asked for by a short-lived child process of its own, so that the daemon
// loads no GPU runtime, and a card that blocks the driver hides no other.
#pragma once

#include "daemon/device_list.h"

// What a driver may take to start a rig of twelve cards.
enum { DRIVER_SECONDS = 60 };

// NVIDIA's come first, and each vendor's are in the order of their PCI addresses. A card that errs or does
// not answer is listed as missing. Where no card is there, this fails with the cure. It waits `seconds` for
// the first answer, so the loop's thread does not call it.
bool gpu_listing_make(struct device_list *gpus, double seconds, struct error *error);
