// Loads the machine code that is embedded in the program, and launches its kernels.
#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>

#include "gpu/runtime/amd/opencl.h"

namespace vendor
{

namespace
{

// The code of one .cu file. For each chip, amd.mk writes a line with its name and a size, and then an ELF
// file of that size. An empty line ends them.
struct Module {
    std::map<std::string, std::string_view> code_by_chip;
    cl_program program = nullptr;
};

struct Kernel {
    Module *module;
    const char *name;
    cl_kernel loaded = nullptr;
    cl_ulong shared_bytes = 0;
};

// By the addresses that the host's code has for them. It is filled in before main, and so is made on first
// use.
std::map<const void *, Kernel> &kernels()
{
    static auto &all = *new std::map<const void *, Kernel>;
    return all;
}

// Every module has the same chips.
const std::map<std::string, std::string_view> &any_code()
{
    return kernels().begin()->second.module->code_by_chip;
}

Status load(Module &module)
{
    std::string_view code = module.code_by_chip.at(cl.chip);
    const auto *bytes = reinterpret_cast<const unsigned char *>(code.data());
    size_t size = code.size();
    cl_int result;
    cl_program program =
        cl.clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &bytes, nullptr, &result);
    if (program)
        result = cl.clBuildProgram(program, 1, &cl.device, "", nullptr, nullptr);
    if (result == CL_SUCCESS) {
        module.program = program;
        return success;
    }
    char log[4096] = "";
    if (program) {
        cl.clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
        cl.clReleaseProgram(program);
    }
    return keep_cause(refused, "found an OpenCL that refuses the code for " + cl.chip + " (error " +
                                   std::to_string(result) + (*log ? ": " : "") +
                                   std::string(log, std::min<size_t>(strcspn(log, "\n"), 200)) +
                                   "); ROCm 5 or newer is needed: install a newer rocm-opencl-runtime");
}

Status load(Kernel &kernel)
{
    if (kernel.loaded)
        return success;
    if (!kernel.module->program)
        if (Status status = load(*kernel.module))
            return status;
    cl_int result;
    kernel.loaded = cl.clCreateKernel(kernel.module->program, kernel.name, &result);
    if (!kernel.loaded)
        return check(result, "clCreateKernel");
    return OPENCL(clGetKernelWorkGroupInfo, kernel.loaded, cl.device, CL_KERNEL_LOCAL_MEM_SIZE,
                  sizeof kernel.shared_bytes, &kernel.shared_bytes, nullptr);
}

// Pointers have a call of their own, and the compiler also makes a pointer of a structure that holds nothing
// else. So the kernel is asked: that call refuses any other parameter.
Status set_argument(cl_kernel kernel, cl_uint index, const Argument &argument)
{
    void *pointer;
    if (argument.bytes == sizeof pointer) {
        memcpy(&pointer, argument.value, sizeof pointer);
        if (cl.clSetKernelArgSVMPointer(kernel, index, pointer) == CL_SUCCESS)
            return success;
    }
    return OPENCL(clSetKernelArg, kernel, index, argument.bytes, argument.value);
}

} // namespace

bool has_code_for(const std::string &chip)
{
    return any_code().count(chip);
}

std::string chips_with_code()
{
    std::string names;
    for (const auto &[chip, code] : any_code())
        names += (names.empty() ? "" : " ") + chip;
    return names;
}

// Dynamic shared memory is compiled in at its largest, so the kernel's own figure says only whether the
// launch fits. What counts against the operator's limit is what the launch uses.
Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t /*limit*/, size_t *needed)
{
    Kernel &found = kernels().at(kernel);
    if (Status status = load(found))
        return status;
    *needed = dynamic_bytes ? dynamic_bytes : found.shared_bytes;
    if (dynamic_bytes <= found.shared_bytes)
        return success;
    return keep_cause(refused, std::string(found.name) + " was compiled with too little shared memory");
}

// OpenCL does not tell a kernel's registers, so this assumes 128 for each thread. What OpenCL calls a compute
// unit is on RDNA a pair of them.
Status resident_blocks(int *blocks, const void *kernel, int threads)
{
    Kernel &found = kernels().at(kernel);
    if (Status status = load(found))
        return status;
    int units = device_info<cl_uint>(cl.device, CL_DEVICE_WAVEFRONT_WIDTH_AMD) == 32 ? 2 : 1;
    int by_shared = int(64 * 1024 / std::max<cl_ulong>(found.shared_bytes, 1));
    *blocks = std::max(1, std::min(units * 512 / threads, units * by_shared));
    return success;
}

Status enqueue(const void *kernel, std::initializer_list<Argument> arguments, unsigned blocks,
               unsigned threads, Stream stream)
{
    Kernel &found = kernels().at(kernel);
    Status status = load(found);
    for (cl_uint index = 0; index < arguments.size() && !status; index++)
        status = set_argument(found.loaded, index, arguments.begin()[index]);
    // OpenCL must be told of all memory that the kernel reaches through structures.
    const std::vector<void *> &reachable = all_allocations();
    if (!status)
        status = OPENCL(clSetKernelExecInfo, found.loaded, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                        reachable.size() * sizeof(void *), reachable.data());
    size_t in_block = threads, in_all = in_block * blocks;
    if (!status)
        status = OPENCL(clEnqueueNDRangeKernel, queue_of(stream), found.loaded, 1, nullptr, &in_all,
                        &in_block, 0, nullptr, nullptr);
    return status;
}

} // namespace vendor

// clang makes each .cu file call these functions of HIP's runtime before main. They are defined here in its
// place, and so learn where the code is and what each kernel is called.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

struct EmbeddedCode {
    uint32_t magic, version;
    const char *bytes;
};

void *__hipRegisterFatBinary(const EmbeddedCode *embedded)
{
    auto *module = new vendor::Module;
    for (const char *line = embedded->bytes; *line != '\n';) {
        const char *space = strchr(line, ' ');
        char *line_end;
        size_t size = strtoul(space, &line_end, 10);
        module->code_by_chip[{line, space}] = {line_end + 1, size};
        line = line_end + 1 + size;
    }
    return module;
}

void __hipRegisterFunction(void *module, const void *address, const char *, const char *name)
{
    vendor::kernels()[address] = {static_cast<vendor::Module *>(module), name};
}

void __hipRegisterVar() {}

void __hipUnregisterFatBinary(void *module)
{
    delete static_cast<vendor::Module *>(module);
}

// Only a launch written with <<<...>>> would call these two.
void hipSetupArgument()
{
    abort();
}

void hipLaunchByPtr()
{
    abort();
}
}
// NOLINTEND(bugprone-reserved-identifier)
