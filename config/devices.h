// The ways to name a device.
#pragma once

#include "config/options.h"

bool device_choice_read(const char *text, struct device_choice *choice);

// Its field is the whole struct config.
option_reader read_devices;
