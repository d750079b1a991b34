// What `Card` uses of NVIDIA's runtime, under the names that every back end has.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <type_traits>
#include <vector>

#include <cuda_runtime.h>

#include "gpu/kernels/solvers.h"

#define THIS_BACKEND cuda_backend

namespace vendor
{

using Status = cudaError_t;
using Stream = cudaStream_t;
using Event = cudaEvent_t;
constexpr Status success = cudaSuccess, not_ready = cudaErrorNotReady, refused = cudaErrorInvalidValue;

// Says what went wrong and what cures it. Returns false.
bool explain(Status status, error *error);

// `gpu_open` for this back end.
gpu_presence open_card(device *gpu, error *error);

inline Status use_device(const device &gpu)
{
    Status status = cudaInitDevice(gpu.ordinal, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid);
    return status ? status : cudaSetDevice(gpu.ordinal);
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
inline Status resident_blocks(int *blocks, const void *kernel, int threads)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, 0);
}

inline Status copy(void *to, const void *from, size_t bytes, Stream stream)
{
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

// Finds the shared memory, static and dynamic, that a block of the kernel needs. If that is within `limit`,
// the kernel may from now on be launched with `dynamic_bytes`.
Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t limit, size_t *needed);

template <class... Parameters>
Status launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t shared_bytes,
              Stream stream, std::common_type_t<Parameters>... arguments)
{
    void *addresses[] = {&arguments...};
    return cudaLaunchKernel((const void *)kernel, blocks, threads, addresses, shared_bytes, stream);
}

// Launches that are gathered and then sent as one graph, which costs the host far less than sending each.
// Every round must append the same kernels with the same grids, and only the arguments may change. The graph
// is not captured from a stream, since another worker's cudaFree could break a capture.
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

    template <class... Parameters>
    Status append(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, unsigned shared_bytes,
                  std::common_type_t<Parameters>... arguments)
    {
        void *addresses[] = {&arguments...};
        cudaKernelNodeParams launch = {(void *)kernel, blocks, threads, shared_bytes, addresses, nullptr};
        bytes.clear();
        (bytes.append(reinterpret_cast<const char *>(&arguments), sizeof arguments), ...);
        return ready ? update(steps.at(appended++), launch) : add(launch);
    }

    Status launch(Stream stream)
    {
        appended = 0;
        Status status = ready ? success : cudaGraphInstantiate(&ready, graph, 0);
        return status ? status : cudaGraphLaunch(ready, stream);
    }

private:
    struct Step {
        cudaGraphNode_t node;
        std::string argument_bytes;
    };

    Status add(const cudaKernelNodeParams &launch)
    {
        cudaGraphNode_t before = steps.empty() ? nullptr : steps.back().node;
        steps.push_back({nullptr, bytes});
        Status status = graph ? success : cudaGraphCreate(&graph, 0);
        return status ? status
                      : cudaGraphAddKernelNode(&steps.back().node, graph, &before, before ? 1 : 0, &launch);
    }

    // CUDA leaves the graph's earlier launches as they were, also those that have not yet run.
    Status update(Step &step, const cudaKernelNodeParams &launch)
    {
        if (step.argument_bytes == bytes)
            return success;
        step.argument_bytes = bytes;
        return cudaGraphExecKernelNodeSetParams(ready, step.node, &launch);
    }

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    std::vector<Step> steps;
    size_t appended = 0; // in this round
    std::string bytes;   // the arguments that are being appended
};

} // namespace vendor
