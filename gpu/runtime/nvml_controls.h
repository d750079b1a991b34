// The controls of NVIDIA's cards.
#pragma once

#include "gpu/runtime/controls.h"

extern const struct control_ops nvml_controls;
