// Linked into the whole product with --wrap, this makes an H100 run kernels as a smaller card would. It
// changes no setting of the card. Two variables steer it. Their names start with CUDA, because a solver's
// process inherits few others.
//
// CUDA_SMALL_CARD, set to ampere or turing, leaves 32 multiprocessors, for which memory is never the bound.
// It pads each launch's shared memory until only as many blocks are resident as on that card.
//
// CUDA_KERNEL_TIMES names a file, to which each launch appends a line: its milliseconds, the blocks that are
// resident in a multiprocessor, and the kernel's name.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <deque>
#include <vector>

#include <cuda.h>
#include <cuda_runtime.h>

// Declares the runtime's own function, and starts the definition of the one that takes its place.
#define WRAP_EXPANDED(name, ...)                                                                             \
    extern "C" cudaError_t __real_##name(__VA_ARGS__);                                                       \
    extern "C" cudaError_t __wrap_##name(__VA_ARGS__)
#define WRAP(name, ...) WRAP_EXPANDED(name, __VA_ARGS__)
#define REAL_EXPANDED(name) __real_##name
#define REAL(name) REAL_EXPANDED(name)

#define DRIVER(name) reinterpret_cast<decltype(&name)>(driver_function(#name))

extern "C" cudaError_t __real_cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *, int, size_t);

namespace
{

constexpr size_t kib = 1024;
constexpr unsigned multiprocessors = 32;

// What one multiprocessor has for its blocks.
struct Room {
    const char *name;
    size_t shared_bytes;
    size_t reserved_bytes; // of the shared memory, by the driver, for each block
    unsigned threads, blocks;
};

constexpr Room hopper = {"hopper", 228 * kib, kib, 2048, 32};
constexpr Room small_rooms[] = {{"ampere", 100 * kib, kib, 1536, 16}, {"turing", 64 * kib, 0, 1024, 16}};

void require(int status, const char *what)
{
    if (status) {
        fprintf(stderr, "small card: error %d in %s\n", status, what);
        abort();
    }
}

// Null for the whole card.
const Room *small_room()
{
    const char *name = getenv("CUDA_SMALL_CARD");
    if (!name || strcmp(name, hopper.name) == 0)
        return nullptr;
    for (const Room &room : small_rooms)
        if (strcmp(name, room.name) == 0)
            return &room;
    require(cudaErrorInvalidValue, "CUDA_SMALL_CARD, which may be hopper, ampere or turing");
    return nullptr;
}

void *driver_function(const char *name)
{
    void *function = nullptr;
    require(cudaGetDriverEntryPointByVersion(name, &function, 12040, cudaEnableDefault) || !function, name);
    return function;
}

CUcontext create_small_context(int ordinal)
{
    CUdevice device;
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    unsigned parts = 1;
    require(DRIVER(cuDeviceGet)(&device, ordinal), "finding the card");
    require(DRIVER(cuDeviceGetDevResource)(device, &whole, CU_DEV_RESOURCE_TYPE_SM), "reading its resources");
    require(DRIVER(cuDevSmResourceSplitByCount)(&part, &parts, &whole, nullptr, 0, multiprocessors) ||
                part.sm.smCount != multiprocessors,
            "splitting off the multiprocessors");
    require(DRIVER(cuDevResourceGenerateDesc)(&description, &part, 1), "describing them");
    require(DRIVER(cuGreenCtxCreate)(&green, description, device, CU_GREEN_CTX_DEFAULT_STREAM),
            "creating a green context");
    require(DRIVER(cuCtxFromGreenCtx)(&context, green), "converting it");
    return context;
}

int resident_blocks(const void *kernel, unsigned threads, size_t dynamic_bytes)
{
    int blocks = 0;
    require(__real_cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, dynamic_bytes),
            "counting resident blocks");
    return blocks;
}

// The dynamic shared memory with which the H100 keeps as few blocks resident as the small card would.
// Registers need no care, since both cards have as many.
size_t padded(const void *kernel, unsigned threads, size_t dynamic_bytes)
{
    const Room *room = small_room();
    if (!room)
        return dynamic_bytes;
    constexpr size_t granule = 256;
    cudaFuncAttributes attributes;
    require(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's attributes");
    size_t used = attributes.sharedSizeBytes + dynamic_bytes + room->reserved_bytes;
    size_t fitting = room->shared_bytes / std::max(granule, (used + granule - 1) / granule * granule);
    size_t blocks = std::min<size_t>({fitting, room->threads / threads, room->blocks});
    require(blocks == 0, "a launch whose block does not fit the small card");

    size_t each = hopper.shared_bytes / blocks / granule * granule;
    size_t padded_bytes = each - hopper.reserved_bytes - attributes.sharedSizeBytes;
    require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(padded_bytes)),
            "granting shared memory");
    return padded_bytes;
}

// Times launches between two events each. It writes a launch's line during a later launch, once it has ended.
class KernelTimes
{
public:
    template <class Launch>
    cudaError_t time(const void *kernel, int blocks, cudaStream_t stream, Launch launch)
    {
        if (!file)
            return launch();
        write_ended();
        Timed timed = {nullptr, blocks, nullptr, nullptr};
        require(cudaFuncGetName(&timed.name, kernel), "naming a kernel");
        require(cudaEventCreate(&timed.start) || cudaEventCreate(&timed.end), "creating events");
        cudaEventRecord(timed.start, stream);
        cudaError_t status = launch();
        cudaEventRecord(timed.end, stream);
        running.push_back(timed);
        return status;
    }

private:
    struct Timed {
        const char *name;
        int blocks;
        cudaEvent_t start, end;
    };

    void write_ended()
    {
        for (; !running.empty() && cudaEventQuery(running.front().end) == cudaSuccess; running.pop_front()) {
            const Timed &timed = running.front();
            float milliseconds = 0;
            cudaEventElapsedTime(&milliseconds, timed.start, timed.end);
            char *plain = abi::__cxa_demangle(timed.name, nullptr, nullptr, nullptr);
            fprintf(file, "%.4f %d %s\n", milliseconds, timed.blocks, plain ? plain : timed.name);
            free(plain);
            cudaEventDestroy(timed.start);
            cudaEventDestroy(timed.end);
        }
        fflush(file);
    }

    FILE *file = getenv("CUDA_KERNEL_TIMES") ? fopen(getenv("CUDA_KERNEL_TIMES"), "a") : nullptr;
    std::deque<Timed> running;
};

thread_local KernelTimes kernel_times;

} // namespace

WRAP(cudaSetDevice, int ordinal)
{
    cudaError_t status = __real_cudaSetDevice(ordinal);
    if (!status && small_room()) {
        static CUcontext context = create_small_context(ordinal);
        require(DRIVER(cuCtxSetCurrent)(context), "entering the green context");
    }
    return status;
}

// CUDA 12 gives this function another name, by a macro.
WRAP(cudaGetDeviceProperties, cudaDeviceProp *properties, int ordinal)
{
    cudaError_t status = REAL(cudaGetDeviceProperties)(properties, ordinal);
    if (const Room *room = small_room()) {
        properties->multiProcessorCount = multiprocessors;
        properties->maxThreadsPerMultiProcessor = room->threads;
        properties->sharedMemPerMultiprocessor = room->shared_bytes;
        properties->sharedMemPerBlockOptin = room->shared_bytes - room->reserved_bytes;
    }
    return status;
}

WRAP(cudaOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *kernel, int threads,
     size_t shared)
{
    *blocks = resident_blocks(kernel, threads, padded(kernel, threads, shared));
    return cudaSuccess;
}

WRAP(cudaLaunchKernel, const void *kernel, dim3 blocks, dim3 threads, void **arguments, size_t shared,
     cudaStream_t stream)
{
    shared = padded(kernel, threads.x, shared);
    return kernel_times.time(kernel, resident_blocks(kernel, threads.x, shared), stream, [&] {
        return __real_cudaLaunchKernel(kernel, blocks, threads, arguments, shared, stream);
    });
}

// A graph's kernels are launched one by one, so that each is padded and timed. Its nodes keep their
// arguments.
static std::vector<cudaGraphNode_t> nodes;

WRAP(cudaGraphAddKernelNode, cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *before,
     size_t before_count, const cudaKernelNodeParams *launch)
{
    if (before_count == 0)
        nodes.clear();
    cudaError_t status = __real_cudaGraphAddKernelNode(node, graph, before, before_count, launch);
    nodes.push_back(*node);
    return status;
}

WRAP(cudaGraphExecKernelNodeSetParams, cudaGraphExec_t, cudaGraphNode_t node,
     const cudaKernelNodeParams *launch)
{
    return cudaGraphKernelNodeSetParams(node, launch);
}

WRAP(cudaGraphLaunch, cudaGraphExec_t, cudaStream_t stream)
{
    for (cudaGraphNode_t node : nodes) {
        cudaKernelNodeParams launch;
        require(cudaGraphKernelNodeGetParams(node, &launch), "reading a graph's node");
        if (cudaError_t status = __wrap_cudaLaunchKernel(launch.func, launch.gridDim, launch.blockDim,
                                                         launch.kernelParams, launch.sharedMemBytes, stream))
            return status;
    }
    return cudaSuccess;
}
