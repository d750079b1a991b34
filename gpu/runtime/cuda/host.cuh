// What `Card` uses of NVIDIA's runtime, under the names that every back end has.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <type_traits>

#include <cuda_runtime.h>

#include "gpu/kernels/solvers.h"

namespace vendor
{

using Status = cudaError_t;
using Stream = cudaStream_t;
using Event = cudaEvent_t;
constexpr Status success = cudaSuccess, not_ready = cudaErrorNotReady;

// Says what went wrong and what cures it. Returns false.
inline bool explain(Status status, error *error)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    constexpr int major = CUDART_VERSION / 1000, least_driver = major >= 13 ? 580 : 525;
    switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorUnsupportedPtxVersion:
        if (driver == 0)
            return fail(error, "found no NVIDIA driver; CUDA %d needs version %d or newer: install one",
                        major, least_driver);
        return fail(error,
                    "found an NVIDIA driver for CUDA %d.%d; this build needs CUDA %d.%d: install the current "
                    "driver (%d at least)",
                    driver / 1000, driver % 1000 / 10, major, CUDART_VERSION % 1000 / 10, least_driver);
    case cudaErrorNoDevice:
        return fail(error, "found an NVIDIA driver but no GPU; one is needed: check nvidia-smi, "
                           "CUDA_VISIBLE_DEVICES and the access to /dev/nvidia*");
    case cudaErrorSystemDriverMismatch:
        return fail(error, "found a kernel module and a library from different NVIDIA drivers; they must "
                           "match: finish the upgrade and reboot");
    case cudaErrorNoKernelImageForDevice:
        return fail(error, "found no code for this card in this build: add its compute capability to "
                           "CUDA_ARCHS and build again (cards before RTX 20 need CUDA 12)");
    default:
        fail(error, "CUDA error %d: %s", int(status), cudaGetErrorString(status));
        // The lower numbers are refusals: no memory, a wrong argument, a card that another process holds.
        error->is_gpu_fault = status >= cudaErrorInvalidKernelImage;
        return false;
    }
}

inline Status count_devices(int *count)
{
    // CUDA would put the fastest card first; operators know nvidia-smi's numbers.
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    return cudaGetDeviceCount(count);
}

inline Status describe_device(int ordinal, device *device)
{
    cudaDeviceProp found;
    if (Status status = cudaGetDeviceProperties(&found, ordinal))
        return status;
    snprintf(device->name, sizeof device->name, "%s", found.name);
    snprintf(device->pci, sizeof device->pci, "%04x:%02x:%02x.0", found.pciDomainID, found.pciBusID,
             found.pciDeviceID);
    char *next = device->uuid + sprintf(device->uuid, "GPU");
    for (int i = 0; i < 16; i++) {
        bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
        next += sprintf(next, "%s%02x", starts_group ? "-" : "", uint8_t(found.uuid.bytes[i]));
    }
    device->capability = 10 * found.major + found.minor;
    device->multiprocessors = found.multiProcessorCount;
    device->memory_bytes = found.totalGlobalMem;
    device->shared_bytes = found.sharedMemPerBlockOptin;
    return success;
}

inline Status use_device(int ordinal)
{
    Status status = cudaInitDevice(ordinal, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid);
    return status ? status : cudaSetDevice(ordinal);
}

inline Status free_memory(size_t *bytes)
{
    size_t total;
    return cudaMemGetInfo(bytes, &total);
}

inline Status create(Stream *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
}

// A thread that waits for such an event sleeps. Each interrupts the host as it happens, awaited or not.
inline Status create_alarm(Event *event)
{
    return cudaEventCreateWithFlags(event, cudaEventBlockingSync | cudaEventDisableTiming);
}

// Such an event only notes the card's time.
inline Status create_mark(Event *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

inline Status hold_until(Stream stream, Event event)
{
    return cudaStreamWaitEvent(stream, event, cudaEventWaitDefault);
}

constexpr Status (*allocate)(void **, size_t) = cudaMalloc;
constexpr Status (*allocate_pinned)(void **, size_t) = cudaMallocHost;
constexpr auto release = cudaFree;
constexpr auto release_pinned = cudaFreeHost;
constexpr auto destroy_stream = cudaStreamDestroy;
constexpr auto destroy_event = cudaEventDestroy;
constexpr auto fill = cudaMemsetAsync;
constexpr auto record = cudaEventRecord;
constexpr auto query = cudaEventQuery;
constexpr auto wait = cudaEventSynchronize;
constexpr auto milliseconds_between = cudaEventElapsedTime;

// The blocks of a kernel that one multiprocessor runs at once.
template <class Kernel>
Status resident_blocks(int *blocks, Kernel kernel, int threads)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, 0);
}

inline Status copy(void *to, const void *from, size_t bytes, Stream stream)
{
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

constexpr size_t shared_granted_unasked = 48 * 1024;

template <class Kernel>
Status grant_shared(Kernel kernel, size_t bytes)
{
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes));
}

template <class... Parameters>
Status launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t shared_bytes,
              Stream stream, std::common_type_t<Parameters>... arguments)
{
    void *addresses[] = {&arguments...};
    return cudaLaunchKernel((const void *)kernel, blocks, threads, addresses, shared_bytes, stream);
}

// Launches that are written down once, and then cost the host as little as one. It is not captured from a
// stream, since another worker's cudaFree could break a capture.
class Routine
{
public:
    Routine() = default;
    Routine(const Routine &) = delete;
    ~Routine()
    {
        if (ready)
            cudaGraphExecDestroy(ready);
        if (graph)
            cudaGraphDestroy(graph);
    }

    bool is_empty() const { return !last; }

    template <class... Parameters>
    Status append(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, unsigned shared_bytes,
                  std::common_type_t<Parameters>... arguments)
    {
        void *addresses[] = {&arguments...};
        cudaKernelNodeParams launch = {(void *)kernel, blocks, threads, shared_bytes, addresses, nullptr};
        cudaGraphNode_t before = last;
        Status status = graph ? success : cudaGraphCreate(&graph, 0);
        return status ? status : cudaGraphAddKernelNode(&last, graph, &before, before ? 1 : 0, &launch);
    }

    Status launch(Stream stream)
    {
        Status status = ready ? success : cudaGraphInstantiate(&ready, graph, 0);
        return status ? status : cudaGraphLaunch(ready, stream);
    }

private:
    cudaGraph_t graph = nullptr;
    cudaGraphNode_t last = nullptr;
    cudaGraphExec_t ready = nullptr;
};

} // namespace vendor
