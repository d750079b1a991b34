// Opens an NVIDIA card, and turns CUDA's errors into messages.
#include "gpu/runtime/vendor.cuh"

namespace vendor
{

Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t limit, size_t *needed)
{
    cudaFuncAttributes attributes;
    if (Status status = cudaFuncGetAttributes(&attributes, kernel))
        return status;
    *needed = attributes.sharedSizeBytes + dynamic_bytes;
    if (*needed > limit || dynamic_bytes <= size_t(attributes.maxDynamicSharedSizeBytes))
        return success;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(dynamic_bytes));
}

} // namespace vendor
