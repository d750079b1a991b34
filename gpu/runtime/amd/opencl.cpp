#include "gpu/runtime/amd/opencl.h"

#include <dlfcn.h>

namespace vendor
{

OpenCl cl;

static thread_local std::string cause;

bool load_opencl(error *error)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
#define LOAD_CALL(name) &&(cl.name = reinterpret_cast<decltype(cl.name)>(dlsym(library, #name)))
    if (library OPENCL_CALLS(LOAD_CALL))
        return true;
    return fail_as(
        error, ERROR_UNSUPPORTED,
        "found no usable OpenCL library (%s); an AMD card needs one for OpenCL 2.0: install ROCm's "
        "OpenCL runtime (rocm-opencl-runtime; on HiveOS, run amd-ocl-install)",
        dlerror());
}

Status keep_cause(Status status, const std::string &message)
{
    cause = message;
    return status;
}

Status check(cl_int result, const char *call)
{
    if (result == CL_SUCCESS)
        return success;
    std::string message = "OpenCL error " + std::to_string(result) + " in " + call;
    switch (result) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
        return keep_cause(no_memory, message + ": out of memory");
    // OpenCL has no error for a card that has failed. Drivers report that as one of these.
    case CL_OUT_OF_RESOURCES:
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return keep_cause(faulted, message);
    default:
        return keep_cause(refused, message);
    }
}

bool explain(Status status, error *error)
{
    return fail_as(error,
                   status == no_memory ? ERROR_NO_ROOM
                   : status == faulted ? ERROR_DEVICE_LOST
                                       : ERROR_UNSUPPORTED,
                   "%s", cause.c_str());
}

} // namespace vendor
