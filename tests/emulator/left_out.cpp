// What the linker puts in place of the kernel files that KERNELS leaves out.
#include "gpu/kernels/solvers.h"

extern const solver_ops left_out_solver_ops;
extern const struct dag_trial left_out_dag_trial;

static bool refuse(error *error)
{
    return fail_as(error, ERROR_UNSUPPORTED, "KERNELS left this kernel out of the build");
}

static solver *create(const solver_setup *, error *error)
{
    refuse(error);
    return nullptr;
}

const solver_ops left_out_solver_ops = [] {
    solver_ops ops = {};
    ops.create = create;
    return ops;
}();

const struct dag_trial left_out_dag_trial = {
    [](const solver_setup *, size_t *, error *error) { return refuse(error); }, nullptr};
