// The card's memory. It is all OpenCL's shared virtual memory, whose pointers mean the same to the host and
// to a kernel, so that they can be passed inside structures.
#include <algorithm>

#include "gpu/runtime/amd/opencl.h"

namespace vendor
{

static std::vector<void *> allocations;

const std::vector<void *> &all_allocations()
{
    return allocations;
}

Status free_memory(size_t *bytes)
{
    size_t kib[2] = {}; // in all, and in the largest piece
    Status status =
        OPENCL(clGetDeviceInfo, cl.device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kib, kib, nullptr);
    *bytes = kib[0] * 1024;
    return status;
}

static Status allocate_as(cl_svm_mem_flags flags, void **memory, size_t bytes)
{
    std::string wanted = std::to_string((bytes + MIB - 1) / MIB) + " MiB";
    auto limit = device_info<cl_ulong>(cl.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (bytes > limit)
        return keep_cause(no_memory,
                          "found a limit of " + std::to_string(limit / MIB) +
                              " MiB for one buffer on this card; " + wanted +
                              " are needed: unset GPU_SINGLE_ALLOC_PERCENT and GPU_MAX_ALLOC_PERCENT, "
                              "or use a larger card");
    *memory = cl.clSVMAlloc(cl.context, flags, std::max<size_t>(bytes, 1), 0);
    if (!*memory)
        return keep_cause(no_memory, "found a driver that refuses a buffer of " + wanted +
                                         "; it is needed in one piece: stop what else uses this card");
    allocations.push_back(*memory);
    return success;
}

Status allocate(void **memory, size_t bytes)
{
    return allocate_as(CL_MEM_READ_WRITE, memory, bytes);
}

// Such a buffer lies in the host's memory, and the host may read it once the kernel that wrote it has ended.
Status allocate_pinned(void **memory, size_t bytes)
{
    return allocate_as(CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, memory, bytes);
}

Status release(void *memory)
{
    if (!memory)
        return success;
    // Unlike cudaFree, clSVMFree does not wait for the kernels that may still use the memory.
    finish_all_streams();
    allocations.erase(std::find(allocations.begin(), allocations.end(), memory));
    cl.clSVMFree(cl.context, memory);
    return success;
}

Status fill(void *memory, int byte, size_t bytes, Stream stream)
{
    auto pattern = uint8_t(byte);
    if (!bytes)
        return success;
    return OPENCL(clEnqueueSVMMemFill, queue_of(stream), memory, &pattern, 1, bytes, 0, nullptr, nullptr);
}

Status copy(void *to, const void *from, size_t bytes, Stream stream)
{
    return OPENCL(clEnqueueSVMMemcpy, queue_of(stream), CL_FALSE, to, from, bytes, 0, nullptr, nullptr);
}

} // namespace vendor
