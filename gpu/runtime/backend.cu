#include "gpu/runtime/backend.h"
#include "gpu/runtime/vendor.cuh"

#define ADDRESS_OF_SOLVER(algos, layout, ops) &(ops),

HOST_CONST gpu_backend THIS_BACKEND = {vendor::open_card, &cuda_dag_trial, GPU_SOLVERS(ADDRESS_OF_SOLVER)};
