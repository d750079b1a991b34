// Kernels that are written at run time. The compiler is the one in NVIDIA's driver, so adit ships none.
#pragma once

#include <string>

#include "gpu/runtime/vendor.cuh"

struct CUmod_st;
struct CUfunc_st;

namespace vendor
{

// Turns PTX into the card's machine code, in about 0.1 s. Any thread may call it, and it does not hold up the
// launches of other threads, as loading the PTX itself would.
bool compile_ptx(const device &gpu, const std::string &ptx, std::string *code, error *error);

// One kernel of such code, on the card. It is unloaded only when no launch of it is under way.
class LoadedKernel
{
public:
    LoadedKernel() = default;
    LoadedKernel(const LoadedKernel &) = delete;
    ~LoadedKernel() { unload(); }

    explicit operator bool() const { return function; }

    // Takes under a millisecond. Every launch then has `shared_bytes` of dynamic shared memory.
    bool load(const std::string &code, const char *name, size_t shared_bytes, error *error);
    void unload();

    template <class... Arguments>
    Status launch(unsigned blocks, unsigned threads, Stream stream, Arguments... arguments) const
    {
        void *addresses[] = {&arguments...};
        return launch_with(blocks, threads, stream, addresses);
    }

private:
    Status launch_with(unsigned blocks, unsigned threads, Stream stream, void **addresses) const;

    CUmod_st *module = nullptr;
    CUfunc_st *function = nullptr;
    size_t shared = 0;
};

} // namespace vendor
