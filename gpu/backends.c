// The solvers and devices of this build.
#include "gpu/dag_trial.h"
#include "gpu/host/solvers.h"
#ifdef ADIT_CUDA
#include "gpu/kernels/solvers.h"
#endif

const struct solver_kind solver_kinds[] = {
#ifdef ADIT_CUDA
    {"beamhash3", true, "wide", &cuda_beamhash3},
    {"beamhash3", true, "lean", &cuda_lean_beamhash3},
    {"beamhash2", true, "wide", &cuda_beamhash2},
    {"beamhash1", true, "wide", &cuda_beamhash1},
    {"equihash144_5", true, "wide", &cuda_equihash144_5},
    {"equihash144_5", true, "lean", &cuda_lean_equihash144_5},
    {"equihash192_7", true, "wide", &cuda_equihash192_7},
    {"equihash192_7", true, "lean", &cuda_lean_equihash192_7},
    {"equihash200_9", true, "wide", &cuda_equihash200_9},
    {"equihash125_4", true, "wide", &cuda_equihash125_4},
    {"equihash96_5", true, "wide", &cuda_equihash96_5},
    {"momentum", true, "standard", &cuda_momentum},
    {"sha256d", true, "standard", &cuda_sha256d},
    {"shallenge", true, "standard", &cuda_shallenge},
    {"scrypt", true, "standard", &cuda_scrypt},
    {"ethash etchash", true, "standard", &cuda_ethash},
#endif
    HOST_SOLVER_KINDS,
    {0},
};

#ifdef ADIT_CUDA
const struct dag_trial *const dag_trial = &cuda_dag_trial;
#else
const struct dag_trial *const dag_trial = NULL;
#endif

bool gpus_list(struct device gpus[DEVICES_MAX], size_t *count, struct error *error)
{
#ifdef ADIT_CUDA
    return cuda_list_devices(gpus, DEVICES_MAX, count, error);
#else
    (void)gpus;
    *count = 0;
    return fail(error,
                "found a build without CUDA; a GPU needs it: install the CUDA toolkit and build again");
#endif
}
