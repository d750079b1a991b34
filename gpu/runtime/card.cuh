// A solver's hold on one GPU: its memory, its stream and the way back for results.
#pragma once

#include <algorithm>
#include <map>
#include <new>
#include <utility>
#include <vector>

#include "gpu/runtime/vendor.cuh"

// Where kernels put the candidates of one search: a count, then the candidates.
struct Results {
    uint32_t *memory;
    uint32_t capacity, candidate_words;

    // Room for one more candidate, or null. The count goes on rising, so that the host learns of the loss.
    DEVICE uint32_t *claim() const
    {
        uint32_t place = atomicAdd(memory, 1);
        return place < capacity ? memory + 1 + place * candidate_words : nullptr;
    }
};

__host__ __device__ constexpr uint32_t blocks_for(uint32_t count, uint32_t per_block)
{
    return count / per_block + (count % per_block != 0);
}

// The launch's dynamic shared memory, as a `T` and whatever follows it. AMD's runtime cannot size that memory
// at the launch, and gives every block `MostBytes`, or 64 KiB if that is less. So say when a `T` is all there
// is.
template <class T, size_t MostBytes = SIZE_MAX>
DEVICE T &dynamic_shared()
{
    return *static_cast<T *>(vendor::dynamic_shared_memory<sizeof(T), MostBytes>());
}

// Lays arrays out one after the other. Without memory, it only measures them.
class Arena
{
public:
    explicit Arena(void *memory = nullptr) : base(reinterpret_cast<uintptr_t>(memory)) {}

    template <class T>
    T *take(size_t count)
    {
        uintptr_t start = base + used;
        used += (count * sizeof(T) + alignment - 1) / alignment * alignment;
        return reinterpret_cast<T *>(start);
    }

    // A copy of an arena lays its arrays over those that the original takes later. This makes room for both.
    void cover(const Arena &copy) { used = std::max(used, copy.used); }

    size_t size() const { return used; }

private:
    static constexpr size_t alignment = 4096;
    uintptr_t base;
    size_t used = 0;
};

// Calls only queue work. The first error stays, later calls do nothing, and `healthy` reports it.
class Card
{
public:
    Card() = default;
    Card(const Card &) = delete;
    ~Card();

    // `capacity` is the most candidates that a search reports.
    bool open(const solver_setup &setup, uint32_t capacity, error *error);

    // What the card and the operator leave for `allocate`, and for one block.
    size_t memory_available() const { return memory_limit - memory_bytes; }
    size_t shared_available() const { return shared_limit; }

    // The card's free memory when it was opened, before --max-memory.
    size_t room() const { return room_bytes; }

    int multiprocessors() const { return setup.device->multiprocessors; }

    // The callbacks of the setup, for long work. `keep_going` also waits for the card, and checks `healthy`.
    bool keep_going(error *error);
    void say(const char *format, ...) const PRINTF_LIKE(2);

    // Calls `lay_out(Arena &)` twice: to measure, and with the memory, which starts as zeros.
    template <class LayOut>
    bool allocate(LayOut lay_out, error *error)
    {
        Arena measure;
        lay_out(measure);
        void *memory = allocate_bytes(measure.size(), error);
        Arena arena(memory);
        lay_out(arena);
        return memory != nullptr;
    }

    // Waits for the card, and frees what one `allocate` gave. It takes the first of those arrays, or null.
    void release(void *first_array);
    size_t allocated() const { return memory_bytes; }

    // A kernel whose static and dynamic shared memory pass `shared_available` is refused, and `healthy` says
    // so.
    template <class Kernel, class... Arguments>
    void launch(Kernel kernel, unsigned blocks, unsigned threads, size_t shared, Arguments... arguments)
    {
        reserve_shared((const void *)kernel, shared);
        if (!status)
            status = writes_routine ? routine.append(kernel, blocks, threads, shared, arguments...)
                                    : vendor::launch(kernel, blocks, threads, shared, stream, arguments...);
    }

    // For a kernel that the runtime does not know: `launch(Stream)` launches it and returns the status.
    template <class Launch>
    void launch_by(Launch launch)
    {
        if (!status)
            status = launch(stream);
    }

    // The launches from here to `end_results` go to the card as one routine. A solver must make the same ones
    // each time, but for their arguments.
    void begin_routine() { writes_routine = true; }

    template <class Kernel>
    int resident_blocks(Kernel kernel, int threads)
    {
        int blocks = 0;
        if (!status)
            status = vendor::resident_blocks(&blocks, (const void *)kernel, threads);
        return blocks;
    }

    // Between the host and the card, either way. Unlike the rest, it waits, as `finish` does.
    void copy(void *to, const void *from, size_t bytes);
    void finish() { sleep_through(stream); }

    // Where a search's kernels report its candidates. `end_results` follows the last of them.
    Results result_buffer() const { return results; }
    void end_results();

    uint64_t results_under_way() const { return ended - collected; }
    bool collect(candidates *candidates, error *error);
    bool healthy(error *error) const;

private:
    void reserve_shared(const void *kernel, size_t dynamic_bytes);
    void sleep_through(vendor::Stream awaited);
    void *allocate_bytes(size_t bytes, error *error);
    size_t result_words() const { return 1 + size_t(results.capacity) * results.candidate_words; }
    uint32_t *arrival(uint64_t search) const { return arrivals + search % SOLVER_DEPTH_MAX * result_words(); }

    solver_setup setup = {};
    vendor::Status status = vendor::success;
    vendor::Stream stream = nullptr;
    std::map<void *, size_t> allocations;    // with their sizes
    std::map<const void *, size_t> reserved; // the dynamic shared memory that each kernel may have
    size_t shared_needed = 0;                // by the last kernel that asked for more
    vendor::Routine routine;
    bool writes_routine = false;
    size_t memory_bytes = 0, room_bytes = 0, memory_limit = 0, shared_limit = 0;
    Results results = {};
    uint32_t *arrivals = nullptr; // on the host: a copy of the results for each search under way
    vendor::Event finished = nullptr;
    uint64_t ended = 0, collected = 0;

    // Events are timed by the card's clock. One in a stream with no work happens at once, and so ties that
    // clock to the host's.
    vendor::Stream idle_stream = nullptr;
    struct Timing {
        double launched_at;
        vendor::Event launched, arrived;
    } timings[SOLVER_DEPTH_MAX] = {};
    double last_arrived_at = 0;
};

// The base of every GPU solver. A subclass adds `bool create(setup, error)` and `void queue(search)`.
struct CardSolver : solver {
    Card card;

    // For a solver that holds a search back until it knows the next one.
    void release_held_search() {}

    // For a solver whose algorithm has periods.
    bool retarget(uint64_t, error *) { return true; }
};

template <class Solver>
HOST_CONST solver_ops solver_ops_of = {
    [](const solver_setup *setup, error *error) -> solver * {
        auto *self = new (must(malloc(sizeof(Solver)))) Solver();
        self->depth = SOLVER_DEPTH_MAX;
        self->batch = 1;
        if (self->create(*setup, error)) {
            self->memory_bytes = self->card.allocated();
            self->room_bytes = self->card.room();
            return self;
        }
        self->~Solver();
        free(self);
        return nullptr;
    },
    [](solver *base, const search *search, error *error) {
        auto *self = static_cast<Solver *>(base);
        self->queue(*search);
        return self->card.healthy(error);
    },
    [](solver *base, candidates *candidates, error *error) {
        auto *self = static_cast<Solver *>(base);
        if (self->card.results_under_way() == 0)
            self->release_held_search();
        return self->card.collect(candidates, error);
    },
    [](solver *base) {
        auto *self = static_cast<Solver *>(base);
        self->~Solver();
        free(self);
    },
    [](solver *base, uint64_t period, error *error) {
        auto *self = static_cast<Solver *>(base);
        bool ready = self->retarget(period, error);
        self->memory_bytes = self->card.allocated();
        return ready;
    },
};
