// The back end that this file is compiled for. Kernels name no vendor: they use the namespace `vendor`.
#pragma once

#ifdef BACKEND_HEADER
#include BACKEND_HEADER
#else
#include "gpu/runtime/cuda/device.cuh"
#include "gpu/runtime/cuda/host.cuh"
namespace vendor
{
constexpr Status refused = cudaErrorInvalidValue;
Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t limit, size_t *needed);
inline Status use_device(const device &gpu)
{
    return use_device(gpu.ordinal);
}
} // namespace vendor
#endif
