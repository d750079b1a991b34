// What the CUDA code offers to C, and what it takes from it. None of it is linked in a build without CUDA.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "gpu/base/bytes.h"
#include "gpu/dag_trial.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/ethash.h"
#include "gpu/pow/shallenge.h"
#include "gpu/solver.h"

extern const struct solver_ops cuda_beamhash3, cuda_beamhash2, cuda_beamhash1, cuda_equihash144_5,
    cuda_equihash192_7, cuda_equihash200_9, cuda_equihash125_4, cuda_equihash96_5, cuda_lean_beamhash3,
    cuda_lean_equihash144_5, cuda_lean_equihash192_7, cuda_sha256d, cuda_shallenge, cuda_scrypt,
    cuda_momentum, cuda_ethash;
extern const struct dag_trial cuda_dag_trial;

// Lists the GPUs in the order of their PCI addresses. Fails, with the cure, where there is none.
bool cuda_list_devices(struct device *devices, size_t capacity, size_t *count, struct error *error);

#ifdef __cplusplus
}
#endif
