// For a solver that reads 32 bytes at a time from random places.
#pragma once

#include "gpu/runtime/vendor.cuh"

namespace vendor
{

// NVIDIA's cache fetches 64 bytes where a kernel misses 32. This asks it not to, for this process and until
// the object's end. It is only a hint, so a failure is ignored.
class SmallReads
{
public:
#ifdef __NVCC__
    // The card is open.
    void ask()
    {
        if (cudaDeviceGetLimit(&earlier_bytes, cudaLimitMaxL2FetchGranularity) == cudaSuccess)
            cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32);
    }

    ~SmallReads()
    {
        if (earlier_bytes)
            cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, earlier_bytes);
    }

private:
    size_t earlier_bytes = 0;
#else
    void ask() {}
#endif
};

} // namespace vendor
