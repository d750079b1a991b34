// Opens an NVIDIA card, and turns CUDA's errors into messages.
#include <sstream>
#include <string>

#include "gpu/runtime/vendor.cuh"

namespace vendor
{

// After these the card or the process's context is unusable, and only a new process can go on. All other
// errors are refusals of one call.
static bool is_device_lost(Status status)
{
    switch (status) {
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorECCUncorrectable:
    case cudaErrorNvlinkUncorrectable:
    case cudaErrorContextIsDestroyed:
    case cudaErrorMpsClientTerminated:
    case cudaErrorExternalDevice:
    case cudaErrorTimeout:
    case cudaErrorUnknown: // what a card that fell off the bus gives
#if CUDART_VERSION >= 12080
    case cudaErrorContained:
    case cudaErrorTensorMemoryLeak:
#endif
        return true;
    default:
        return false;
    }
}

static bool explain_old_driver(error *error)
{
    constexpr int major = CUDART_VERSION / 1000, least_driver = major >= 13 ? 580 : 525;
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "found no NVIDIA driver; CUDA %d needs version %d or newer: install one", major,
                       least_driver);
    return fail_as(error, ERROR_UNSUPPORTED,
                   "found an NVIDIA driver for CUDA %d.%d; this build needs CUDA %d.%d: install the current "
                   "driver (%d at least)",
                   driver / 1000, driver % 1000 / 10, major, CUDART_VERSION % 1000 / 10, least_driver);
}

bool explain(Status status, error *error)
{
    switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorUnsupportedPtxVersion:
        return explain_old_driver(error);
    case cudaErrorNoDevice:
        return fail_as(error, ERROR_UNSUPPORTED,
                       "found an NVIDIA driver but no GPU; one is needed: check nvidia-smi, "
                       "CUDA_VISIBLE_DEVICES and the access to /dev/nvidia*");
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
        return fail_as(
            error, ERROR_UNSUPPORTED,
            "found a kernel module and a library from different NVIDIA drivers (CUDA error %d); they "
            "must match: finish the upgrade and reboot",
            int(status));
    case cudaErrorNoKernelImageForDevice:
        return fail_as(
            error, ERROR_UNSUPPORTED,
            "found no code for this card in this build: add its compute capability to CUDA_ARCHS and "
            "build again (cards before RTX 20 need CUDA 12)");
    default:
        return fail_as(error,
                       is_device_lost(status)                    ? ERROR_DEVICE_LOST
                       : status == cudaErrorMemoryAllocation     ? ERROR_NO_ROOM
                       : status == cudaErrorLaunchOutOfResources ? ERROR_UNSUPPORTED
                                                                 : ERROR_OTHER,
                       "CUDA error %d: %s", int(status), cudaGetErrorString(status));
    }
}

Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t limit, size_t *needed)
{
    cudaFuncAttributes attributes;
    if (Status status = cudaFuncGetAttributes(&attributes, kernel))
        return status;
    *needed = attributes.sharedSizeBytes + dynamic_bytes;
    if (*needed > limit || dynamic_bytes <= size_t(attributes.maxDynamicSharedSizeBytes))
        return success;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(dynamic_bytes));
}

// The entry of CUDA_VISIBLE_DEVICES that shows this card alone. It is empty, and so shows none, where the
// operator's own list has no such place.
static std::string visible_name(const device &gpu)
{
    const char *operators_list = getenv("CUDA_VISIBLE_DEVICES");
    if (*gpu.uuid || !operators_list)
        return *gpu.uuid ? gpu.uuid : std::to_string(gpu.ordinal);
    std::istringstream entries(operators_list);
    std::string entry;
    for (int place = 0; place <= gpu.ordinal; place++)
        if (!std::getline(entries, entry, ','))
            return "";
    return entry;
}

static Status describe_device(int ordinal, device *device)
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
    snprintf(device->chip, sizeof device->chip, "sm_%d%d", found.major, found.minor);
    device->capability = 10 * found.major + found.minor;
    device->multiprocessors = found.multiProcessorCount;
    device->memory_bytes = found.totalGlobalMem;
    device->shared_bytes = found.sharedMemPerBlockOptin;
    return success;
}

// A card runs the code of any chip of its generation that is no newer than its own.
static bool has_machine_code_for(int capability)
{
    for (int architecture : {__CUDA_ARCH_LIST__})
        if (architecture / 100 == capability / 10 && architecture / 10 <= capability)
            return true;
    return false;
}

gpu_presence open_card(device *gpu, error *error)
{
    // CUDA would put the fastest card first; operators know nvidia-smi's numbers.
    setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID", 1);
    setenv("CUDA_VISIBLE_DEVICES", visible_name(*gpu).c_str(), 1);
    // The driver would keep every KawPow program on the disk, 40 MB a day. Only a card for which it has to
    // compile all kernels gains from that cache. The listing of the cards has told the capability.
    if (has_machine_code_for(gpu->capability))
        setenv("CUDA_CACHE_DISABLE", "1", 0);
    int count = 0;
    Status status = cudaGetDeviceCount(&count);
    if (!status)
        status = describe_device(gpu->ordinal = 0, gpu);
    if (!status)
        return GPU_PRESENT;
    explain(status, error);
    // The errors of this kind are the driver's, and would be the same at every place.
    return error->kind == ERROR_UNSUPPORTED ? GPU_ABSENT : GPU_BROKEN;
}

} // namespace vendor
