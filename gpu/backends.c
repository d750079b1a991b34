// The solvers and devices of this build.
#include "gpu/dag_trial.h"
#include "gpu/host/solvers.h"
#ifdef ADIT_CUDA
#include "gpu/kernels/solvers.h"
#endif

// clang-format off
const struct solver_kind solver_kinds[] = {
#ifdef ADIT_CUDA
    GPU_SOLVERS(GPU_SOLVER_KIND)
#endif
    HOST_SOLVERS(HOST_SOLVER_KIND)
    {0},
};
// clang-format on

#ifdef ADIT_CUDA
const struct dag_trial *const dag_trial = &cuda_dag_trial;
#else
const struct dag_trial *const dag_trial = NULL;
#endif

// With the runtimes' own variables come those through which profilers and sanitizers attach.
const char gpu_environment[] = "CUDA NV __NV NSIGHT NSYS HIP_ HSA_ ROC AMD_ GPU_";

enum gpu_presence gpu_open(struct device *gpu, struct error *error)
{
#ifdef ADIT_CUDA
    if (gpu->vendor == VENDOR_NVIDIA)
        return cuda_open(gpu, error);
#endif
    fail_as(error, ERROR_UNSUPPORTED, "%s",
            gpu->vendor == VENDOR_AMD
                ? "found a build without code for AMD cards"
                : "found a build without CUDA; a GPU needs it: install the CUDA toolkit and build again");
    return GPU_ABSENT;
}
