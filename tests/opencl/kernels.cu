#include "tests/opencl/kernels.h"

#include <cstring>

#include "gpu/runtime/card.cuh"

// Only the kernels are wanted. A solver's table would bring in its host code, and that needs a runtime.
template <class Solver>
constexpr solver_ops no_solver = {};
#define solver_ops_of no_solver

// Both files have constants of these two names.
#define threads sha256d_threads
#define nonces_per_multiprocessor sha256d_nonces
#include "gpu/kernels/sha256d.cu"
#undef threads
#undef nonces_per_multiprocessor

#include "gpu/kernels/dag_trial.cu"
#include "gpu/runtime/card.cu"

namespace
{

// AMD's compiler makes a pointer of a structure that holds nothing else.
template <class T>
constexpr bool is_pointer = std::is_pointer_v<T> || std::is_same_v<T, WholeDag>;

template <class T>
T value_of(const std::string &bytes)
{
    alignas(T) char copy[sizeof(T)];
    memcpy(copy, bytes.data(), sizeof copy);
    return *reinterpret_cast<T *>(copy);
}

template <class... Parameters>
StandInKernel describe(const char *name, void (*kernel)(Parameters...), unsigned blocks_max = UINT32_MAX)
{
    auto bind = [kernel](const Arguments &arguments) -> std::function<void()> {
        auto next = arguments.begin();
        std::tuple<Parameters...> values{value_of<Parameters>(*next++)...};
        return [=] { std::apply(kernel, values); };
    };
    return {name, {{sizeof(Parameters), is_pointer<Parameters>}...}, bind, blocks_max};
}

} // namespace

// Nobody reads what dagsim's walks find, so one block of them will do.
const std::vector<StandInKernel> stand_in_kernels = {
    describe("deliver", deliver),
    describe("search_sha256d", search_sha256d),
    describe("fill_with_noise", fill_with_noise, 1),
    describe("WholeDag", walk_noise<WholeDag>, 1),
    describe("ChunkedDag", walk_noise<ChunkedDag>, 1),
};
