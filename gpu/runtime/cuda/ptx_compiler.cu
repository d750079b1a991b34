#include "gpu/runtime/cuda/ptx_compiler.cuh"

#include <cuda.h>
#include <dlfcn.h>

namespace vendor
{

// The driver's library is not linked, so that adit starts without it. With a card open, it is already loaded.
static void *driver_function(const char *name)
{
    static void *library = dlopen("libcuda.so.1", RTLD_NOW);
    return must(dlsym(must(library), name));
}

#define DRIVER(function) reinterpret_cast<decltype(&function)>(driver_function(#function))

// The runtime's errors have the same numbers as the driver's.
static bool check(CUresult result, error *error)
{
    if (result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "found no libnvidia-ptxjitcompiler.so.1; it is part of the NVIDIA driver: install it");
    return result == CUDA_SUCCESS || explain(Status(result), error);
}

bool compile_ptx(const device &gpu, const std::string &ptx, std::string *code, error *error)
{
    CUlinkState linker;
    if (!check(CUresult(use_device(gpu)), error) ||
        !check(DRIVER(cuLinkCreate_v2)(0, nullptr, nullptr, &linker), error))
        return false;
    void *linked;
    size_t size;
    bool compiled = check(DRIVER(cuLinkAddData_v2)(linker, CU_JIT_INPUT_PTX, const_cast<char *>(ptx.c_str()),
                                                   ptx.size() + 1, "kernel", 0, nullptr, nullptr),
                          error) &&
                    check(DRIVER(cuLinkComplete)(linker, &linked, &size), error);
    if (compiled)
        code->assign(static_cast<const char *>(linked), size);
    DRIVER(cuLinkDestroy)(linker);
    return compiled;
}

bool LoadedKernel::load(const std::string &code, const char *name, size_t shared_bytes, error *error)
{
    shared = shared_bytes;
    bool loaded = check(DRIVER(cuModuleLoadData)(&module, code.data()), error) &&
                  check(DRIVER(cuModuleGetFunction)(&function, module, name), error) &&
                  check(DRIVER(cuFuncSetAttribute)(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                   int(shared)),
                        error);
    if (!loaded)
        unload();
    return loaded;
}

void LoadedKernel::unload()
{
    if (module)
        DRIVER(cuModuleUnload)(module);
    module = nullptr;
    function = nullptr;
}

Status LoadedKernel::launch_with(unsigned blocks, unsigned threads, Stream stream, void **addresses) const
{
    return Status(DRIVER(cuLaunchKernel)(function, blocks, 1, 1, threads, 1, 1, unsigned(shared), stream,
                                         addresses, nullptr));
}

} // namespace vendor
