// Linked into the whole product with --wrap, this makes a real kernel fault a few seconds into mining.
#include <atomic>

#include <cuda_runtime.h>

constexpr unsigned healthy_records = 600;

__global__ void write_out_of_bounds(unsigned *nowhere)
{
    *nowhere = 1;
}

extern "C" cudaError_t __real_cudaEventRecord(cudaEvent_t event, cudaStream_t stream);

extern "C" cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    static std::atomic<unsigned> records;
    if (++records == healthy_records)
        write_out_of_bounds<<<1, 1>>>(nullptr);
    return __real_cudaEventRecord(event, stream);
}
