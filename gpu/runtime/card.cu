#include "gpu/runtime/card.cuh"

#include <algorithm>
#include <cstdarg>
#include <uv.h>

// Kernels are loaded at their first launch, and need some of the card's memory then.
constexpr size_t kept_for_the_driver = 32 * MIB;

bool Card::open(const solver_setup &given, uint32_t capacity, error *error)
{
    setup = given;
    results.capacity = capacity;
    results.candidate_words = setup.algo->candidate_words;
    size_t result_bytes = result_words() * sizeof(uint32_t), free_bytes = 0;

    status = vendor::use_device(*setup.device);
    for (vendor::Stream *each : {&stream, &idle_stream})
        if (!status)
            status = vendor::create(each);
    if (!status)
        status = vendor::create_alarm(&finished);
    for (Timing &timing : timings)
        for (vendor::Event *event : {&timing.launched, &timing.arrived})
            if (!status)
                status = vendor::create_mark(event);
    if (!status)
        status = vendor::allocate(reinterpret_cast<void **>(&results.memory), result_bytes);
    if (!status)
        status = vendor::fill(results.memory, 0, result_bytes, stream);
    if (!status)
        status =
            vendor::allocate_pinned(reinterpret_cast<void **>(&arrivals), SOLVER_DEPTH_MAX * result_bytes);
    if (!status)
        status = vendor::free_memory(&free_bytes);

    room_bytes = free_bytes - std::min(free_bytes, kept_for_the_driver);
    memory_limit = setup.memory_limit ? std::min(setup.memory_limit, room_bytes) : room_bytes;
    shared_limit = setup.device->shared_bytes;
    if (setup.shared_limit)
        shared_limit = std::min(shared_limit, setup.shared_limit);
    return healthy(error);
}

Card::~Card()
{
    // After a fault these fail too, and nothing more can be done about it.
    for (auto [memory, bytes] : allocations)
        vendor::release(memory);
    vendor::release(results.memory);
    vendor::release_pinned(arrivals);
    for (const Timing &timing : timings)
        for (vendor::Event event : {timing.launched, timing.arrived})
            if (event)
                vendor::destroy_event(event);
    if (finished)
        vendor::destroy_event(finished);
    for (vendor::Stream each : {stream, idle_stream})
        if (each)
            vendor::destroy_stream(each);
}

void *Card::allocate_bytes(size_t bytes, error *error)
{
    if (!solver_check_memory(&setup, memory_bytes + bytes, room_bytes, error))
        return nullptr;
    void *memory = nullptr;
    if (!status)
        status = vendor::allocate(&memory, bytes);
    if (!status) {
        memory_bytes += allocations[memory] = bytes;
        status = vendor::fill(memory, 0, bytes, stream);
    }
    return healthy(error) ? memory : nullptr;
}

void Card::release(void *first_array)
{
    if (!first_array)
        return;
    finish();
    vendor::release(first_array);
    memory_bytes -= allocations.extract(first_array).mapped();
}

bool Card::keep_going(error *error)
{
    finish();
    return healthy(error) &&
           (!setup.cancelled(setup.context) || fail_as(error, ERROR_CANCELLED, "cancelled"));
}

void Card::say(const char *format, ...) const
{
    char line[sizeof(error::text)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    setup.say(setup.context, line);
}

void Card::reserve_shared(const void *kernel, size_t dynamic_bytes)
{
    auto [entry, is_new] = reserved.try_emplace(kernel, 0);
    if (status || (!is_new && dynamic_bytes <= entry->second))
        return;
    entry->second = dynamic_bytes;
    status = vendor::reserve_shared(kernel, dynamic_bytes, shared_limit, &shared_needed);
    if (!status && shared_needed > shared_limit)
        status = vendor::refused;
}

bool Card::healthy(error *error) const
{
    if (shared_needed <= shared_limit)
        return !status || vendor::explain(status, error);
    bool would_fit = shared_needed <= setup.device->shared_bytes;
    return fail_as(error, ERROR_UNSUPPORTED,
                   "found %zu KiB of shared memory %s; %s needs %zu KiB a block: %s", shared_limit / 1024,
                   shared_limit < setup.device->shared_bytes ? "allowed" : "on this card", setup.algo->title,
                   (shared_needed + 1023) / 1024,
                   would_fit ? "raise --max-shared-memory" : "choose another layout, or a newer card");
}

void Card::copy(void *to, const void *from, size_t bytes)
{
    if (!status)
        status = vendor::copy(to, from, bytes, stream);
    finish();
}

void Card::sleep_through(vendor::Stream awaited)
{
    if (!status)
        status = vendor::record(finished, awaited);
    if (!status)
        status = vendor::wait(finished);
}

// Writes a search's results straight to the host's memory, and clears their count for the next. A copy and a
// fill would each cost the host several times as much as this launch.
static __global__ void deliver(Results results, uint32_t *arrival)
{
    uint32_t count = results.memory[0];
    for (uint32_t i = threadIdx.x; i <= min(count, results.capacity) * results.candidate_words;
         i += blockDim.x)
        arrival[i] = results.memory[i];
    __syncthreads();
    if (threadIdx.x == 0)
        results.memory[0] = 0;
}

void Card::end_results()
{
    launch(deliver, 1, 256, 0, results, arrival(ended));
    if (std::exchange(writes_routine, false) && !status)
        status = routine.launch(stream);
    Timing &timing = timings[ended++ % SOLVER_DEPTH_MAX];
    if (!status)
        status = vendor::record(timing.arrived, stream);
    timing.launched_at = uv_hrtime() * 1e-9;
    if (!status)
        status = vendor::record(timing.launched, idle_stream);
}

bool Card::collect(candidates *candidates, error *error)
{
    const Timing &timing = timings[collected % SOLVER_DEPTH_MAX];
    for (vendor::Event event : {timing.launched, timing.arrived})
        if (!status)
            status = vendor::query(event);
    if (status == vendor::not_ready) {
        status = vendor::hold_until(idle_stream, timing.arrived);
        sleep_through(idle_stream);
    }
    float milliseconds = 0;
    if (!status)
        status = vendor::milliseconds_between(&milliseconds, timing.launched, timing.arrived);
    if (!healthy(error))
        return false;
    double began = std::max(last_arrived_at, timing.launched_at);
    last_arrived_at = std::max(began, timing.launched_at + milliseconds * 1e-3);
    const uint32_t *found = arrival(collected++);
    uint32_t count = std::min(found[0], results.capacity);
    *candidates = {found + 1, count, found[0] - count, false, began, last_arrived_at};
    return true;
}
