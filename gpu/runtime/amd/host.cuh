// Launches on an AMD card. The .cpp files beside this one have the rest of what `Card` uses.
#pragma once

#include "gpu/runtime/portable_host.cuh"

#define THIS_BACKEND amd_backend

namespace vendor
{

struct Argument {
    const void *value;
    size_t bytes;
};

Status enqueue(const void *kernel, std::initializer_list<Argument> arguments, unsigned blocks,
               unsigned threads, Stream stream);

template <class... Parameters>
Status launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t /*shared_bytes*/,
              Stream stream, std::common_type_t<Parameters>... arguments)
{
    return enqueue((const void *)kernel, {{&arguments, sizeof arguments}...}, blocks, threads, stream);
}

} // namespace vendor
