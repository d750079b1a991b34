// The back end that this file is compiled for. Kernels name no vendor: they use the namespace `vendor`.
#pragma once

#include "gpu/runtime/cuda/device.cuh"
#include "gpu/runtime/cuda/host.cuh"
