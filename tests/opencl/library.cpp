// A stand-in for libOpenCL.so.1 with AMD's runtime behind it. It keeps that runtime's awkward habits: nothing
// runs before a flush, kernels run out of order unless GPU_NUM_MEM_DEPENDENCY is 0, and memory is freed at
// once.
//
//   ADIT_OPENCL_CARDS       PCI buses and chips, as in "0a=gfx1100 0b=gfx906:sramecc+:xnack-"
//   ADIT_OPENCL_BUFFER_MIB  the limit for one allocation
//   ADIT_OPENCL_TROUBLE     "no-platform", "refuses-code", or what befalls a process's 20th launch: "fault",
//                           "abort" or "hang"; or "wrong", which spoils every SHA-256d search
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl_ext.h>
#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <elf.h>
#include <memory>
#include <mutex>
#include <sstream>
#include <thread>
#include <unistd.h>

#include "tests/emulator/scheduler.h"
#include "tests/opencl/kernels.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct Command {
    std::function<void()> run;
    bool is_kernel = false;
};

struct _cl_platform_id {
    const char *vendor;
};

struct _cl_device_id {
    int bus;
    std::string name;
};

struct _cl_command_queue {
    std::vector<Command> unflushed;
};

struct _cl_event {
    std::shared_ptr<std::function<void(cl_int)>> callback = std::make_shared<std::function<void(cl_int)>>();
};

struct _cl_program {
    std::string code;
};

struct _cl_kernel {
    const StandInKernel &source;
    Arguments arguments;
    bool knows_its_memory = false;
};

namespace
{

constexpr size_t memory_bytes = size_t(4) << 30;

std::string setting(const char *name)
{
    const char *text = getenv(name);
    return text ? text : "";
}

bool has_trouble(const char *kind)
{
    return setting("ADIT_OPENCL_TROUBLE") == kind;
}

size_t buffer_limit()
{
    std::string mib = setting("ADIT_OPENCL_BUFFER_MIB");
    return mib.empty() ? memory_bytes : std::stoul(mib) << 20;
}

// One thread runs what all queues have flushed, in order, and so every wait of one queue for another is met.
struct Gpu {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<Command> flushed;
    cl_int state = CL_COMPLETE; // this and the next belong to that thread
    unsigned launches = 0;

    Gpu() { std::thread(&Gpu::work, this).detach(); }

    [[noreturn]] void work()
    {
        for (std::unique_lock lock(mutex);; changed.notify_all()) {
            changed.wait(lock, [&] { return !flushed.empty(); });
            auto run = std::move(flushed.front().run);
            lock.unlock();
            run();
            lock.lock();
            flushed.pop_front();
        }
    }
};

Gpu &gpu()
{
    static Gpu &one = *new Gpu;
    return one;
}

void run_kernel(const emulator::Launch &launch)
{
    if (++gpu().launches == 20) {
        if (has_trouble("abort")) // as ROCm does after a kernel's illegal address
            abort();
        while (has_trouble("hang"))
            pause();
        if (has_trouble("fault"))
            gpu().state = CL_OUT_OF_RESOURCES;
    }
    if (!emulator::run(launch, gpu().launches).fault.empty())
        gpu().state = CL_OUT_OF_RESOURCES;
}

cl_int answer(const void *value, size_t bytes, size_t room, void *out)
{
    if (room < bytes)
        return CL_INVALID_VALUE;
    memcpy(out, value, bytes);
    return CL_SUCCESS;
}

template <class T>
cl_int answer(T value, size_t room, void *out)
{
    return answer(&value, sizeof value, room, out);
}

cl_int answer(const char *text, size_t room, void *out)
{
    return answer(text, strlen(text) + 1, room, out);
}

// As the flags of an ELF file name the chip; these numbers are from LLVM's AMDGPU manual.
unsigned machine_of(const std::string &chip)
{
    return chip == "gfx1030" ? 0x36 : chip == "gfx1100" ? 0x41 : 0;
}

_cl_platform_id mesa = {"Mesa/X.org"}, amd = {"Advanced Micro Devices, Inc."};

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's names are very long.
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    platforms[0] = &mesa, platforms[1] = &amd;
    *count = has_trouble("no-platform") ? 1 : 2;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void *out, size_t *)
{
    return name == CL_PLATFORM_VENDOR ? answer(platform->vendor, room, out) : CL_INVALID_VALUE;
}

// Both platforms list the cards, and Mesa's gives them names that are no chip's.
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type, cl_uint room, cl_device_id *out,
                      cl_uint *count)
{
    static auto &all = *new std::deque<_cl_device_id>;
    std::istringstream cards(setting("ADIT_OPENCL_CARDS"));
    *count = 0;
    for (std::string card; cards >> card; ++*count)
        out[*count] = &all.emplace_back(
            _cl_device_id{std::stoi(card, nullptr, 16), platform == &amd ? card.substr(3) : "radeonsi"});
    return *count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *out, size_t *)
{
    cl_device_topology_amd topology = {};
    topology.pcie.bus = cl_char(device->bus);
    switch (name) {
    case CL_DEVICE_NAME:
        return answer(device->name.c_str(), room, out);
    case CL_DEVICE_BOARD_NAME_AMD:
        return answer("Stand-in Radeon", room, out);
    case CL_DEVICE_TOPOLOGY_AMD:
        return answer(topology, room, out);
    case CL_DEVICE_SVM_CAPABILITIES:
        return answer<cl_bitfield>(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER, room,
                                   out);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return answer<cl_uint>(1, room, out);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return answer(memory_bytes, room, out);
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
        return answer(memory_bytes / 1024, room, out);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return answer(buffer_limit(), room, out);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return answer<cl_ulong>(64 * 1024, room, out);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *, cl_uint, const cl_device_id *devices,
                           void (*)(const char *, const void *, size_t, void *), void *, cl_int *result)
{
    *result = CL_SUCCESS;
    return reinterpret_cast<cl_context>(devices[0]);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context, cl_device_id, const cl_queue_properties *,
                                                    cl_int *result)
{
    *result = CL_SUCCESS;
    return new _cl_command_queue;
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    clFlush(queue);
    delete queue;
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue)
{
    std::vector<Command> &batch = queue->unflushed;
    if (setting("GPU_NUM_MEM_DEPENDENCY") != "0")
        for (size_t i = 1; i < batch.size(); i++)
            if (batch[i - 1].is_kernel && batch[i].is_kernel)
                std::swap(batch[i - 1], batch[i]);
    std::lock_guard lock(gpu().mutex);
    std::move(batch.begin(), batch.end(), std::back_inserter(gpu().flushed));
    batch.clear();
    gpu().changed.notify_all();
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    clFlush(queue);
    std::unique_lock lock(gpu().mutex);
    gpu().changed.wait(lock, [] { return gpu().flushed.empty(); });
    return CL_SUCCESS;
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue, cl_uint count, const cl_event *awaited, cl_event *)
{
    return count == 1 && awaited[0] && awaited[0]->callback ? CL_SUCCESS : CL_INVALID_EVENT_WAIT_LIST;
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint, const cl_event *, cl_event *event)
{
    *event = new _cl_event;
    queue->unflushed.push_back({[callback = (*event)->callback] { (*callback)(gpu().state); }});
    return CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int, void (*callback)(cl_event, cl_int, void *), void *context)
{
    *event->callback = [=](cl_int state) { callback(nullptr, state, context); };
    return CL_SUCCESS;
}

cl_int clReleaseEvent(cl_event event)
{
    delete event;
    return CL_SUCCESS;
}

void *clSVMAlloc(cl_context, cl_svm_mem_flags, size_t bytes, cl_uint)
{
    return bytes && bytes <= buffer_limit() ? memset(malloc(bytes), 0xa5, bytes) : nullptr;
}

void clSVMFree(cl_context, void *memory)
{
    free(memory);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *memory, const void *pattern, size_t pattern_bytes,
                           size_t bytes, cl_uint, const cl_event *, cl_event *)
{
    queue->unflushed.push_back(
        {[=, byte = *static_cast<const char *>(pattern)] { memset(memory, byte, bytes); }});
    return pattern_bytes == 1 ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool, void *to, const void *from, size_t bytes, cl_uint,
                          const cl_event *, cl_event *)
{
    queue->unflushed.push_back({[=] { memcpy(to, from, bytes); }});
    return CL_SUCCESS;
}

// The code must be a whole ELF file for the device's chip.
cl_program clCreateProgramWithBinary(cl_context, cl_uint, const cl_device_id *devices, const size_t *sizes,
                                     const unsigned char **binaries, cl_int *, cl_int *result)
{
    static auto &all = *new std::deque<_cl_program>;
    Elf64_Ehdr header;
    memcpy(&header, binaries[0], sizeof header);
    const std::string &name = devices[0]->name;
    bool fits = !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == EM_AMDGPU &&
                (header.e_flags & 0xff) == machine_of(name.substr(0, name.find(':'))) &&
                header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr) == sizes[0];
    *result = fits ? CL_SUCCESS : CL_INVALID_BINARY;
    return fits ? &all.emplace_back(_cl_program{{binaries[0], binaries[0] + sizes[0]}}) : nullptr;
}

cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id *, const char *, void (*)(cl_program, void *),
                      void *)
{
    return has_trouble("refuses-code") ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

cl_int clGetProgramBuildInfo(cl_program, cl_device_id, cl_program_build_info, size_t room, void *out,
                             size_t *)
{
    return answer("Error: unsupported code object version\nA second line.\n", room, out);
}

cl_int clReleaseProgram(cl_program)
{
    return CL_SUCCESS;
}

// A kernel's descriptor is the symbol of its name and ".kd".
cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *result)
{
    static auto &all = *new std::deque<_cl_kernel>;
    *result = CL_SUCCESS;
    if (program->code.find(name + std::string(".kd")) != std::string::npos)
        for (const StandInKernel &source : stand_in_kernels)
            if (strstr(name, source.part_of_name))
                return &all.emplace_back(_cl_kernel{source, Arguments(source.parameters.size())});
    *result = CL_INVALID_KERNEL_NAME;
    return nullptr;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel, cl_device_id, cl_kernel_work_group_info name, size_t room,
                                void *out, size_t *)
{
    return name == CL_KERNEL_LOCAL_MEM_SIZE ? answer<cl_ulong>(0, room, out) : CL_INVALID_VALUE;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    const Parameter &parameter = kernel->source.parameters.at(index);
    if (parameter.is_pointer)
        return CL_INVALID_MEM_OBJECT;
    kernel->arguments[index].assign(static_cast<const char *>(value), bytes);
    return bytes == parameter.bytes ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    if (!kernel->source.parameters.at(index).is_pointer)
        return CL_INVALID_ARG_VALUE;
    kernel->arguments[index].assign(reinterpret_cast<const char *>(&pointer), sizeof pointer);
    return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void *)
{
    kernel->knows_its_memory = name == CL_KERNEL_EXEC_INFO_SVM_PTRS && bytes;
    return kernel->knows_its_memory ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint, const size_t *,
                              const size_t *in_all, const size_t *in_block, cl_uint, const cl_event *,
                              cl_event *)
{
    Arguments arguments = kernel->arguments;
    if (std::count(arguments.begin(), arguments.end(), "") || !kernel->knows_its_memory)
        return CL_INVALID_KERNEL_ARGS;
    if (has_trouble("wrong") && strstr(kernel->source.part_of_name, "sha256d"))
        arguments[0].assign(arguments[0].size(), 'x');
    unsigned blocks = std::min(unsigned(*in_all / *in_block), kernel->source.blocks_max);
    emulator::Launch launch = {kernel->source.bind(arguments), blocks, unsigned(*in_block), 0, 64 * 1024};
    queue->unflushed.push_back({[=] { run_kernel(launch); }, true});
    return CL_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
