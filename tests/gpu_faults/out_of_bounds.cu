// Linked into the whole product with --wrap, this makes a real kernel fault a few seconds into mining.
#include <atomic>

#include <cuda_runtime.h>

constexpr unsigned healthy_waits = 100;

__global__ void write_out_of_bounds(unsigned *nowhere)
{
    *nowhere = 1;
}

extern "C" cudaError_t __real_cudaEventSynchronize(cudaEvent_t event);

extern "C" cudaError_t __wrap_cudaEventSynchronize(cudaEvent_t event)
{
    static std::atomic<unsigned> waits;
    if (++waits == healthy_waits)
        write_out_of_bounds<<<1, 1>>>(nullptr);
    return __real_cudaEventSynchronize(event);
}
