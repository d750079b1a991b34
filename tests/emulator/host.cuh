// The emulator's launches. runtime.cpp has the rest of what `Card` uses.
#pragma once

#include "gpu/runtime/portable_host.cuh"

#define THIS_BACKEND cuda_backend

namespace vendor
{

Status enqueue(const void *kernel, std::function<void()> call, unsigned blocks, unsigned threads,
               size_t shared_bytes, Stream stream);

template <class... Parameters>
Status launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t shared_bytes,
              Stream stream, std::common_type_t<Parameters>... arguments)
{
    static_assert((0 + ... + sizeof arguments) <= 4096, "a kernel's parameters may have 4 KiB");
    return enqueue((const void *)kernel, [=] { kernel(arguments...); }, blocks, threads, shared_bytes,
                   stream);
}

} // namespace vendor
