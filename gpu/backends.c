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

bool gpus_list(struct device gpus[DEVICES_MAX], size_t *count, struct error *error)
{
#ifdef ADIT_CUDA
    return cuda_list_devices(gpus, DEVICES_MAX, count, error);
#else
    (void)gpus;
    *count = 0;
    return fail_as(error, ERROR_UNSUPPORTED,
                   "found a build without CUDA; a GPU needs it: install the CUDA toolkit and build again");
#endif
}
