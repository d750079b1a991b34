// The emulated card: its limits, its memory and its streams.
//
// Work waits in its stream until the host waits for it, so a result that is read too early is not there yet.
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include <uv.h>

#include "tests/emulator/host.cuh"
#include "tests/emulator/scheduler.h"

namespace vendor
{

struct StreamState {
    uint64_t launch_count = 0;
    std::deque<std::function<Status()>> work;
};

// One recording of an event. It has happened once `stream` is null.
struct Moment {
    Stream stream;
    uint64_t nanoseconds;
};

struct EventState {
    std::shared_ptr<Moment> last = std::make_shared<Moment>();
};

namespace
{

size_t setting(const char *name, size_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, nullptr, 10) : otherwise;
}

size_t card_shared_bytes()
{
    return setting("ADIT_EMULATED_SHARED_KIB", 64) * 1024;
}

size_t card_memory_bytes()
{
    return setting("ADIT_EMULATED_MEMORY_MIB", 8192) * MIB;
}

std::mutex card_mutex; // guards all of these, and the scheduler
std::map<void *, size_t> allocations;
std::map<const void *, size_t> shared_limits;

// Of the last `refused` or `faulted` that this thread got.
thread_local std::string cause;

Status refuse(const std::string &why)
{
    cause = why;
    return refused;
}

size_t bytes_free()
{
    size_t bytes = card_memory_bytes();
    for (auto [memory, size] : allocations)
        bytes -= size;
    return bytes;
}

Status run_until(const Moment &moment)
{
    while (moment.stream) {
        auto next = std::move(moment.stream->work.front());
        moment.stream->work.pop_front();
        if (Status status = next())
            return status;
    }
    return success;
}

Status run_kernel(const emulator::Launch &launch, uint64_t seed)
{
    std::lock_guard lock(card_mutex);
    emulator::Outcome outcome = emulator::run(launch, seed);
    if (outcome.shared_bytes > launch.shared_limit)
        return refuse("found " + std::to_string(launch.shared_limit / 1024) +
                      " KiB of shared memory for a block; a kernel needs " +
                      std::to_string((outcome.shared_bytes + 1023) / 1024) + " KiB");
    cause = outcome.fault;
    return cause.empty() ? success : faulted;
}

} // namespace

bool explain(Status status, error *error)
{
    if (status == no_memory)
        return fail_as(error, ERROR_NO_ROOM, "the emulated card is out of memory");
    return fail_as(error, status == refused ? ERROR_UNSUPPORTED : ERROR_DEVICE_LOST, "emulator: %s",
                   cause.c_str());
}

gpu_presence open_card(device *gpu, error *error)
{
    if (gpu->ordinal != 0) {
        fail_as(error, ERROR_UNSUPPORTED, "the emulator has one card");
        return GPU_ABSENT;
    }
    strcpy(gpu->chip, "emulated");
    strcpy(gpu->name, "Emulated GPU");
    strcpy(gpu->pci, "0000:00:00.0");
    strcpy(gpu->uuid, "GPU-emulated");
    gpu->capability = 75;
    gpu->multiprocessors = int(setting("ADIT_EMULATED_MULTIPROCESSORS", 1));
    gpu->memory_bytes = card_memory_bytes();
    gpu->shared_bytes = card_shared_bytes();
    return GPU_PRESENT;
}

Status use_device(const device &)
{
    return success;
}

Status free_memory(size_t *bytes)
{
    std::lock_guard lock(card_mutex);
    *bytes = bytes_free();
    return success;
}

Status create(Stream *stream)
{
    *stream = new StreamState;
    return success;
}

Status destroy_stream(Stream stream)
{
    delete stream;
    return success;
}

Status create_mark(Event *event)
{
    *event = new EventState;
    return success;
}

Status destroy_event(Event event)
{
    delete event;
    return success;
}

Status record(Event event, Stream stream)
{
    event->last = std::make_shared<Moment>(Moment{stream, 0});
    auto happen = [moment = event->last] {
        *moment = {nullptr, uv_hrtime()};
        return success;
    };
    if (stream->work.empty())
        return happen();
    stream->work.push_back(happen);
    return success;
}

Status hold_until(Stream stream, Event event)
{
    stream->work.push_back([moment = event->last] { return run_until(*moment); });
    return success;
}

Status query(Event event)
{
    return event->last->stream ? not_ready : success;
}

Status wait(Event event)
{
    return run_until(*event->last);
}

Status milliseconds_between(float *milliseconds, Event first, Event second)
{
    if (query(first) || query(second))
        return refuse("the time of an event that has not happened was asked for");
    *milliseconds = float(int64_t(second->last->nanoseconds - first->last->nanoseconds)) / 1e6F;
    return success;
}

Status allocate(void **memory, size_t bytes)
{
    std::lock_guard lock(card_mutex);
    if (bytes > bytes_free() || posix_memalign(memory, 256, bytes) != 0)
        return no_memory;
    allocations[*memory] = bytes;
    return success;
}

Status allocate_pinned(void **memory, size_t bytes)
{
    return allocate(memory, bytes);
}

Status release(void *memory)
{
    std::lock_guard lock(card_mutex);
    allocations.erase(memory);
    free(memory);
    return success;
}

Status fill(void *memory, int byte, size_t bytes, Stream stream)
{
    stream->work.push_back([=] {
        memset(memory, byte, bytes);
        return success;
    });
    return success;
}

Status copy(void *to, const void *from, size_t bytes, Stream stream)
{
    stream->work.push_back([=] {
        memcpy(to, from, bytes);
        return success;
    });
    return success;
}

Status resident_blocks(int *blocks, const void *, int)
{
    *blocks = 2;
    return success;
}

// A kernel's static shared memory shows only as it runs, so `run_kernel` holds it to the limit.
Status reserve_shared(const void *kernel, size_t dynamic_bytes, size_t limit, size_t *needed)
{
    std::lock_guard lock(card_mutex);
    shared_limits[kernel] = std::min(limit, card_shared_bytes());
    *needed = dynamic_bytes;
    return success;
}

Status enqueue(const void *kernel, std::function<void()> call, unsigned blocks, unsigned threads,
               size_t shared_bytes, Stream stream)
{
    size_t threads_max = std::min<size_t>(setting("ADIT_EMULATED_THREADS", 1024), 1024);
    if (blocks == 0 || blocks > INT32_MAX || threads == 0 || threads > threads_max)
        return refuse("found a launch of " + std::to_string(blocks) + " blocks of " +
                      std::to_string(threads) + " threads; it needs a block at least, of 1 to " +
                      std::to_string(threads_max));
    std::lock_guard lock(card_mutex);
    emulator::Launch launch = {std::move(call), blocks, threads, shared_bytes, shared_limits.at(kernel)};
    uint64_t seed = setting("ADIT_EMULATED_SEED", 1) << 32 | stream->launch_count++;
    stream->work.push_back([=] { return run_kernel(launch, seed); });
    return success;
}

} // namespace vendor

// In place of the product's list, so that a solver's process gets the settings of the emulator and stand-ins.
extern "C" const char gpu_environment[] = "ADIT_EMULATED_ ADIT_OPENCL_ ADIT_SYSTEM_ROOT= GPU_ ROC";
