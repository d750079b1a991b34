// What `Card` uses of a runtime, for the back ends other than CUDA. cuda/host.cuh says what each is for.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

#include "gpu/kernels/solvers.h"

namespace vendor
{

// After the last three, `explain` has the cause, if the same thread asks.
enum Status { success, not_ready, no_memory, refused, faulted };
using Stream = struct StreamState *;
using Event = struct EventState *;

bool explain(Status status, error *error);

gpu_presence open_card(device *gpu, error *error);
Status use_device(const device &gpu);
Status free_memory(size_t *bytes);

Status create(Stream *stream);
Status destroy_stream(Stream stream);
Status create_mark(Event *event);
constexpr auto create_alarm = create_mark;
Status destroy_event(Event event);
Status record(Event event, Stream stream);
Status hold_until(Stream stream, Event event);
Status query(Event event);
Status wait(Event event);
Status milliseconds_between(float *milliseconds, Event first, Event second);

Status allocate(void **memory, size_t bytes);
Status allocate_pinned(void **memory, size_t bytes);
Status release(void *memory);
constexpr auto release_pinned = release;
Status fill(void *memory, int byte, size_t bytes, Stream stream);
Status copy(void *to, const void *from, size_t bytes, Stream stream);

Status resident_blocks(int *blocks, const void *kernel, int threads);
Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t limit, size_t *needed);

// The back end defines this one in its header.
template <class... Parameters>
Status launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t shared_bytes,
              Stream stream, std::common_type_t<Parameters>... arguments);

// These runtimes have no graphs, so a routine makes its launches one by one.
class Routine
{
public:
    template <class... Parameters>
    Status append(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, unsigned shared_bytes,
                  std::common_type_t<Parameters>... arguments)
    {
        launches.push_back([=](Stream stream) {
            return vendor::launch(kernel, blocks, threads, shared_bytes, stream, arguments...);
        });
        return success;
    }

    Status launch(Stream stream)
    {
        for (const auto &each : std::exchange(launches, {}))
            if (Status status = each(stream))
                return status;
        return success;
    }

private:
    std::vector<std::function<Status(Stream)>> launches;
};

} // namespace vendor
