// NVML, the library in NVIDIA's driver that reads and sets a card's sensors and limits.
#pragma once

#include "gpu/runtime/nvml_calls.h"
#include "gpu/runtime/reading.h"
#include "gpu/solver.h"

// Loads libnvidia-ml.so.1 from the loader's search path, where tests put a stand-in. Only the first call does
// anything, and later ones repeat its result. Any thread may call it.
bool nvml_start(struct error *error);

// After nvml_start: the function of this name, or NULL if the driver is too old to have it.
void *nvml_function(const char *name);

// After nvml_start: NVML's words for the result of a call.
const char *nvml_explain(int result);

// Starts NVML, and finds the card by its UUID or else by its PCI address.
bool nvml_find(const struct device *device, nvml_handle *card, struct error *error);

// `sensors_read` for NVIDIA's cards. It sets only the readings that it has.
bool nvml_read(const struct device *device, struct reading *reading, struct error *error);
