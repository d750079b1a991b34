#include "gpu/cuda/card.cuh"

#include <algorithm>

// Kernels are loaded at their first launch, and need some of the card's memory then.
constexpr size_t kept_for_the_driver = 32 * MIB;

bool Card::open(const solver_setup &setup, uint32_t capacity, error *error)
{
    gpu = setup.device;
    title = setup.algo->title;
    results.capacity = capacity;
    results.candidate_words = setup.algo->candidate_words;
    size_t result_bytes = result_words() * sizeof(uint32_t), free_bytes = 0;

    status = vendor::use_device(setup.device->ordinal);
    if (!status)
        status = vendor::create(&stream);
    if (!status)
        status = vendor::create(&finished);
    for (vendor::Event &event : arrived)
        if (!status)
            status = vendor::create(&event);
    if (!status)
        status = vendor::allocate(reinterpret_cast<void **>(&results.memory), result_bytes);
    if (!status)
        status = vendor::fill(results.memory, 0, result_bytes, stream);
    if (!status)
        status =
            vendor::allocate_pinned(reinterpret_cast<void **>(&arrivals), SOLVER_DEPTH_MAX * result_bytes);
    if (!status)
        status = vendor::free_memory(&free_bytes);

    free_bytes -= std::min(free_bytes, kept_for_the_driver);
    limited_by_operator = setup.memory_limit && setup.memory_limit < free_bytes;
    memory_limit = limited_by_operator ? setup.memory_limit : free_bytes;
    shared_limit = setup.device->shared_bytes;
    if (setup.shared_limit)
        shared_limit = std::min(shared_limit, setup.shared_limit);
    return healthy(error);
}

Card::~Card()
{
    // After a fault these fail too, and nothing more can be done about it.
    for (void *memory : allocations)
        vendor::release(memory);
    vendor::release(results.memory);
    vendor::release_pinned(arrivals);
    for (vendor::Event event : arrived)
        if (event)
            vendor::destroy_event(event);
    if (finished)
        vendor::destroy_event(finished);
    if (stream)
        vendor::destroy_stream(stream);
}

bool Card::allocate_bytes(size_t bytes, error *error)
{
    if (bytes > memory_available())
        return fail(error, "found %zu MiB %s; %s needs %zu MiB: %s", memory_limit / MIB,
                    limited_by_operator ? "allowed" : "free", title, (memory_bytes + bytes + MIB - 1) / MIB,
                    limited_by_operator ? "raise --max-memory"
                                        : "stop what else uses this card, or use a larger one");
    memory_bytes += bytes;
    if (!status)
        status = vendor::allocate(&allocations.emplace_back(), bytes);
    if (!status)
        status = vendor::fill(allocations.back(), 0, bytes, stream);
    return healthy(error);
}

void Card::copy(void *to, const void *from, size_t bytes)
{
    if (!status)
        status = vendor::copy(to, from, bytes, stream);
    finish();
}

void Card::finish()
{
    if (!status)
        status = vendor::record(finished, stream);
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
    if (++ended % group == 0 && !status)
        status = vendor::record(arrived[ended % SOLVER_DEPTH_MAX], stream);
}

bool Card::collect(findings *findings, error *error)
{
    if (collected == awaited) {
        uint64_t group_end = (collected / group + 1) * group;
        awaited = std::min(group_end, ended);
        if (awaited < group_end)
            finish();
        else if (!status)
            status = vendor::wait(arrived[awaited % SOLVER_DEPTH_MAX]);
    }
    if (!healthy(error))
        return false;
    const uint32_t *found = arrival(collected++);
    uint32_t count = std::min(found[0], results.capacity);
    *findings = {found + 1, count, found[0] - count, false};
    return true;
}
