// The OpenCL library, which is loaded at run time, and the one card that this process has open in it.
//
// One thread at a time uses the card. Only the callbacks in queues.cpp run on the library's own threads.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl_ext.h>
#include <string>

#include "gpu/runtime/amd/host.cuh"

// clang-format off
#define OPENCL_CALLS(CALL) \
    CALL(clGetPlatformIDs) CALL(clGetPlatformInfo) CALL(clGetDeviceIDs) CALL(clGetDeviceInfo) \
    CALL(clCreateContext) CALL(clCreateCommandQueueWithProperties) CALL(clReleaseCommandQueue) \
    CALL(clFlush) CALL(clFinish) CALL(clEnqueueBarrierWithWaitList) CALL(clEnqueueMarkerWithWaitList) \
    CALL(clSetEventCallback) CALL(clReleaseEvent) \
    CALL(clSVMAlloc) CALL(clSVMFree) CALL(clEnqueueSVMMemFill) CALL(clEnqueueSVMMemcpy) \
    CALL(clCreateProgramWithBinary) CALL(clBuildProgram) CALL(clGetProgramBuildInfo) CALL(clReleaseProgram) \
    CALL(clCreateKernel) CALL(clGetKernelWorkGroupInfo) CALL(clSetKernelArg) CALL(clSetKernelArgSVMPointer) \
    CALL(clSetKernelExecInfo) CALL(clEnqueueNDRangeKernel)
// clang-format on

namespace vendor
{

struct OpenCl {
#define DECLARE_CALL(name) decltype(&::name) name; // NOLINT(bugprone-macro-parentheses)
    OPENCL_CALLS(DECLARE_CALL)

    cl_device_id device;
    cl_context context;
    std::string chip; // as in "gfx1030"
};
extern OpenCl cl;

// Fills in the calls of `cl`.
bool load_opencl(error *error);

// Keeps the message for `explain`, and returns `status`.
Status keep_cause(Status status, const std::string &message);

// Turns the result of the OpenCL function `call` into a status.
Status check(cl_int result, const char *call);
#define OPENCL(call, ...) check(cl.call(__VA_ARGS__), #call)

// Zero where the device does not tell.
template <class T>
T device_info(cl_device_id device, cl_device_info name)
{
    T value = {};
    cl.clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
    return value;
}

// What the files of this folder need of each other.

cl_command_queue queue_of(Stream stream);
void finish_all_streams();
const std::vector<void *> &all_allocations();
bool has_code_for(const std::string &chip);
std::string chips_with_code(); // with spaces between

} // namespace vendor
