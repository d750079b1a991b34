// Finds in OpenCL the card that gpu/runtime/amd/pci_cards.c has found on the bus, or says why it is not
// there.
#include <array>
#include <cstring>

#include "gpu/runtime/amd/opencl.h"

extern "C" {
#include "gpu/runtime/amd/pci_cards.h"
}

namespace vendor
{

namespace
{

using Text = std::array<char, 256>;

// The runtime reads these when it is loaded.
void set_environment(const device &gpu)
{
    // Without this, AMD's OpenCL lets a kernel start before the last has ended, unless it can tell that the
    // two share memory. It cannot see the pointers that our kernels get inside structures.
    setenv("GPU_NUM_MEM_DEPENDENCY", "0", 1);
    // The default limit for one allocation is 85% of the card, and a DAG may need more.
    for (const char *limit : {"GPU_SINGLE_ALLOC_PERCENT", "GPU_MAX_ALLOC_PERCENT", "GPU_MAX_HEAP_SIZE"})
        setenv(limit, "100", 0);
    // This process should touch no other card, so that one which hangs cannot hold it up. The library loads
    // every vendor's driver, NVIDIA's too.
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    char name[AMD_RUNTIME_NAME_SIZE];
    if (amd_card_runtime_name(gpu.pci, name))
        setenv("ROCR_VISIBLE_DEVICES", name, 0);
}

// Mesa's OpenCL also lists AMD's cards, but cannot load our code.
std::vector<cl_platform_id> amd_platforms()
{
    std::array<cl_platform_id, 16> all;
    cl_uint count = 0;
    cl.clGetPlatformIDs(all.size(), all.data(), &count);
    std::vector<cl_platform_id> platforms;
    for (cl_uint i = 0; i < count && i < all.size(); i++) {
        Text maker = {};
        cl.clGetPlatformInfo(all[i], CL_PLATFORM_VENDOR, maker.size(), maker.data(), nullptr);
        if (strstr(maker.data(), "Advanced Micro Devices"))
            platforms.push_back(all[i]);
    }
    return platforms;
}

// OpenCL does not tell the PCI domain.
bool is_at(cl_device_id device, const char *pci)
{
    auto topology = device_info<cl_device_topology_amd>(device, CL_DEVICE_TOPOLOGY_AMD);
    char address[16];
    snprintf(address, sizeof address, ":%02x:%02x.%x", uint8_t(topology.pcie.bus),
             uint8_t(topology.pcie.device), uint8_t(topology.pcie.function));
    return strstr(pci, address);
}

// AMD's older, closed OpenCL may be installed beside ROCm's. It is passed over, as it has no shared pointers.
cl_device_id find_device(const std::vector<cl_platform_id> &platforms, const char *pci)
{
    for (cl_platform_id platform : platforms) {
        std::array<cl_device_id, DEVICES_MAX> devices;
        cl_uint count = 0;
        cl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, devices.size(), devices.data(), &count);
        for (cl_uint i = 0; i < count && i < devices.size(); i++)
            if (is_at(devices[i], pci) &&
                device_info<cl_device_svm_capabilities>(devices[i], CL_DEVICE_SVM_CAPABILITIES) &
                    CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
                return devices[i];
    }
    return nullptr;
}

bool choose_device(const device &gpu, error *error)
{
    set_environment(gpu);
    if (!load_opencl(error))
        return false;
    std::vector<cl_platform_id> platforms = amd_platforms();
    cl.device = find_device(platforms, gpu.pci);
    if (cl.device)
        return true;
    // Without access to the card, AMD's OpenCL may show no platform at all. So that cause comes first.
    if (!amd_card_check_access(gpu.pci, error))
        return false;
    if (platforms.empty())
        return fail_as(
            error, ERROR_UNSUPPORTED,
            "found no OpenCL platform of AMD's; the card needs ROCm's: install rocm-opencl-runtime (on "
            "HiveOS, run amd-ocl-install), and check that clinfo lists it");
    return fail_as(
        error, ERROR_UNSUPPORTED,
        "found AMD's OpenCL, but not this card in it; it needs a ROCm that knows its chip: install a "
        "newer rocm-opencl-runtime, and check clinfo, ROCR_VISIBLE_DEVICES and GPU_DEVICE_ORDINAL");
}

void describe(device *gpu)
{
    // The name may go on with features, as in "gfx906:sramecc+:xnack-" or "gfx906+sram-ecc".
    Text name = device_info<Text>(cl.device, CL_DEVICE_NAME);
    cl.chip.assign(name.data(), strcspn(name.data(), ":+"));
    snprintf(gpu->chip, sizeof gpu->chip, "%s", cl.chip.c_str());
    Text board = device_info<Text>(cl.device, CL_DEVICE_BOARD_NAME_AMD);
    if (board[0])
        snprintf(gpu->name, sizeof gpu->name, "%s", board.data());
    gpu->is_integrated |= device_info<cl_bool>(cl.device, CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_TRUE;
    gpu->multiprocessors = int(device_info<cl_uint>(cl.device, CL_DEVICE_MAX_COMPUTE_UNITS));
    gpu->memory_bytes = device_info<cl_ulong>(cl.device, CL_DEVICE_GLOBAL_MEM_SIZE);
    gpu->shared_bytes = device_info<cl_ulong>(cl.device, CL_DEVICE_LOCAL_MEM_SIZE);
}

} // namespace

gpu_presence open_card(device *gpu, error *error)
{
    if (!choose_device(*gpu, error))
        return GPU_BROKEN;
    describe(gpu);
    if (has_code_for(cl.chip))
        return GPU_PRESENT;
    fail_as(error, ERROR_UNSUPPORTED,
            "found the chip %s; this build has code for %s: build again with AMD_CHIPS=%s", gpu->chip,
            chips_with_code().c_str(), gpu->chip);
    return GPU_BROKEN;
}

// The context lasts as long as the process, like the kernels that are loaded into it.
Status use_device(const device &)
{
    cl_int result = CL_SUCCESS;
    if (!cl.context)
        cl.context = cl.clCreateContext(nullptr, 1, &cl.device, nullptr, nullptr, &result);
    return check(result, "clCreateContext");
}

} // namespace vendor
