// All that is NVIDIA's alone: the runtime's names, the warp and inline PTX. A port replaces this file.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

#include <cuda_runtime.h>

#include "gpu/kernels/solvers.h"

#define DEVICE __device__ __forceinline__
#define ANYWHERE __host__ __device__ __forceinline__

namespace vendor
{

// The device's side

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

// For a kernel's second launch bound: as many of the `wanted` blocks as a multiprocessor has threads for.
__host__ __device__ constexpr int blocks_at_once(int wanted, int threads)
{
#if __CUDA_ARCH__ == 750
    constexpr int room = 1024;
#elif __CUDA_ARCH__ < 750 || __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
    constexpr int room = 2048;
#else
    constexpr int room = 1536;
#endif
    return wanted < room / threads ? wanted : room / threads;
}

DEVICE int lane()
{
    return threadIdx.x % warp_size;
}

// The value that lane `source` of the caller's group of `width` lanes holds. The whole warp calls these.
DEVICE uint32_t from_lane(uint32_t value, int source, int width = warp_size)
{
    return __shfl_sync(whole_warp, value, source, width);
}

DEVICE uint32_t from_lane_xor(uint32_t value, int distance)
{
    return __shfl_xor_sync(whole_warp, value, distance);
}

DEVICE uint32_t from_lane_below(uint32_t value, int distance)
{
    return __shfl_up_sync(whole_warp, value, distance);
}

// Starts a copy from global to shared memory that needs no register. Turing copies at once.
DEVICE void start_copy(uint4 *shared, const uint4 *global)
{
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(uint32_t(__cvta_generic_to_shared(shared))),
        "l"(global));
#else
    *shared = *global;
#endif
}

// Waits for the calling thread's copies only.
DEVICE void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// The whole warp calls these three. The first starts to copy `Parts` from shared to global memory. From
// Hopper on an engine does that, on less power than the lanes would take.
template <int Parts>
DEVICE void start_warp_store(uint4 *global, const uint4 *shared)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    if (lane() == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                     "cp.async.bulk.commit_group;" ::"l"(global),
                     "r"(uint32_t(__cvta_generic_to_shared(shared))), "n"(Parts * sizeof(uint4))
                     : "memory");
#else
    __syncwarp();
#pragma unroll
    for (int first = 0; first < Parts; first += warp_size)
        global[first + lane()] = shared[first + lane()];
#endif
}

// Waits until the shared memory may be written again.
DEVICE void release_warp_stores()
{
#if __CUDA_ARCH__ >= 900
    if (lane() == 0)
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
    __syncwarp();
}

// Waits until the global memory may be read, too.
DEVICE void finish_warp_stores()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.wait_group 0; fence.proxy.async;" ::: "memory");
#endif
    __syncwarp();
}

DEVICE uint64_t from_halves(uint32_t low, uint32_t high)
{
    uint64_t whole;
    asm("mov.b64 %0, {%1, %2};" : "=l"(whole) : "r"(low), "r"(high));
    return whole;
}

// Bits `shift` to `shift` + 31 of high:low.
DEVICE uint32_t funnel_right(uint32_t low, uint32_t high, int shift)
{
    return __funnelshift_r(low, high, shift);
}

// Additions, shifts and logic all queue for one pipe, while the multiplier's stands idle beside it. This
// sends an addition there, as a product with a factor that the compiler cannot see through. GTX 10 has no
// such pipe.
[[maybe_unused]] static __constant__ uint32_t opaque_one = 1;

ANYWHERE uint32_t add_by_multiplier(uint32_t a, uint32_t b)
{
#if __CUDA_ARCH__ >= 700
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(b) : "r"(a), "r"(opaque_one));
    return b;
#else
    return a + b;
#endif
}

// A read that will not come again, and so should displace nothing in the caches.
DEVICE uint4 read_once(const uint4 *global)
{
    return __ldcs(global);
}

// The same for a write.
DEVICE void write_once(uint4 *global, uint4 value)
{
    __stcs(global, value);
}

// Starts to bring a line of 128 bytes into the cache that the multiprocessors share.
DEVICE void prefetch(const void *global)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

// The host's side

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

template <class... Parameters, class... Arguments>
Status launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t shared_bytes,
              Stream stream, Arguments... arguments)
{
    cudaGetLastError(); // forgets this thread's earlier refusals, which would be taken for the launch's
    kernel<<<blocks, threads, shared_bytes, stream>>>(arguments...);
    return cudaGetLastError();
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
