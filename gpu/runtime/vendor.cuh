// The back end that this file is compiled for. Kernels name no vendor: they use the namespace `vendor`.
#pragma once

#ifdef BACKEND_HEADER
#include BACKEND_HEADER
#else
#include "gpu/runtime/cuda/device.cuh"
#include "gpu/runtime/cuda/host.cuh"
#endif
