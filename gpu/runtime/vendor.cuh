// All that the kernels and `Card` know of a GPU. Each back end supplies the same names, in namespace
// `vendor`.
#pragma once

#if defined(BACKEND_HEADER) // the emulator's, in the tests
#include BACKEND_HEADER
#elif defined(__HIP__)
#include "gpu/runtime/amd/device.cuh"
#include "gpu/runtime/amd/host.cuh"
#else
#include "gpu/runtime/cuda/device.cuh"
#include "gpu/runtime/cuda/host.cuh"
#endif
