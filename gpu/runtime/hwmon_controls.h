// The controls of AMD's cards: the power cap and the fan, through the hwmon files of Linux's amdgpu driver.
#pragma once

#include "gpu/runtime/controls.h"

extern const struct control_ops hwmon_controls;
