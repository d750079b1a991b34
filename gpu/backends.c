// The solvers of this build, and the choice of the back end that runs them on a GPU.
#include "gpu/host/solvers.h"
#include "gpu/runtime/amd/pci_cards.h"
#include "gpu/runtime/backend.h"

#ifdef ADIT_CUDA
#define NVIDIA_BACKEND (&cuda_backend)
#else
#define NVIDIA_BACKEND NULL
#endif

#ifdef ADIT_AMD
#define AMD_BACKEND (&amd_backend)
#else
#define AMD_BACKEND NULL
#endif

static const struct gpu_backend *const backends[VENDOR_COUNT] = {
    [VENDOR_NVIDIA] = NVIDIA_BACKEND,
    [VENDOR_AMD] = AMD_BACKEND,
};

// Every back end has the same solvers, and a process has one card. So the tables below point here, and
// `gpu_open` fills this in from the back end of that card.
static struct {
#define SOLVER_SLOT(algos, layout, ops) struct solver_ops ops;
    GPU_SOLVERS(SOLVER_SLOT)
    struct dag_trial dag_trial;
} chosen;

// clang-format off
#define GPU_SOLVER_KIND(algos, layout, ops) {algos, true, layout, &chosen.ops},
const struct solver_kind solver_kinds[] = {
#if defined(ADIT_CUDA) || defined(ADIT_AMD)
    GPU_SOLVERS(GPU_SOLVER_KIND)
#endif
    HOST_SOLVERS(HOST_SOLVER_KIND)
    {0},
};
// clang-format on

const struct dag_trial *const dag_trial = &chosen.dag_trial;

// With the runtimes' own variables come those through which profilers and sanitizers attach.
const char gpu_environment[] = "CUDA NV __NV NSIGHT NSYS HIP_ HSA_ ROC AMD_ GPU_ OCL_ICD_ OPENCL_";

enum gpu_presence gpu_open(struct device *gpu, struct error *error)
{
    const struct gpu_backend *backend = backends[gpu->vendor];
    if (gpu->vendor == VENDOR_AMD) {
        enum gpu_presence presence = amd_card_find(gpu, error);
        if (presence != GPU_PRESENT)
            return presence;
        if (!backend) {
            fail_as(
                error, ERROR_UNSUPPORTED,
                "found a build without code for AMD cards; this card needs it: install clang-19, lld-19 and "
                "opencl-c-headers, and build again with AMD=1");
            return GPU_BROKEN;
        }
    } else if (!backend) {
        fail_as(
            error, ERROR_UNSUPPORTED,
            "found a build without CUDA; an NVIDIA card needs it: install the CUDA toolkit and build again");
        return GPU_ABSENT;
    }
#define CHOOSE_SOLVER(algos, layout, ops) chosen.ops = *backend->ops;
    GPU_SOLVERS(CHOOSE_SOLVER)
    chosen.dag_trial = *backend->dag_trial;
    return backend->open(gpu, error);
}
