// Linked into the whole product with --wrap, this makes a real kernel fault on request. To ask for one, make
// a file in the miner's working folder that is named as the solver process is in `ps`, such as adit-gpu0.
#include <cuda_runtime.h>
#include <errno.h>
#include <unistd.h>

__global__ void write_out_of_bounds(unsigned *nowhere)
{
    *nowhere = 1;
}

extern "C" cudaError_t __real_cudaEventRecord(cudaEvent_t event, cudaStream_t stream);

extern "C" cudaError_t __wrap_cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    if (unlink(program_invocation_name) == 0)
        write_out_of_bounds<<<1, 1>>>(nullptr);
    return __real_cudaEventRecord(event, stream);
}
