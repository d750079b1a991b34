#include "tests/emulator/scheduler.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include <boost/context/detail/fcontext.hpp>
#include <sanitizer/asan_interface.h>

GridIndex threadIdx, blockIdx, blockDim, gridDim;

namespace emulator
{
namespace
{

// Boost's `fiber` class would hide the switch from ASan, which has to be told of each.
using namespace boost::context::detail;

constexpr size_t threads_max = 1024;
// The odd end keeps the tops of the stacks from all falling into the same sets of the CPU's cache.
constexpr size_t stack_bytes = 128 * 1024 + 448;

struct Fibre {
    fcontext_t context;
    const void *stack;
    size_t stack_size;
};

// Where a thread stopped.
enum Stop { AT_WARP_CALL = 1, AT_BARRIER = 2, AT_END = 4 };

struct Warp {
    std::vector<unsigned> threads; // those that have not ended, in the order of their turns
    // A lane may bring its next value before the others have read its last, so two rows take turns.
    uint32_t values[2][warp_size];
    bool row;
};

// A shared variable between two guards, which hold noise like the variable until something writes there.
class SharedVariable
{
public:
    explicit SharedVariable(size_t bytes) : size(bytes), storage(new Line[bytes / sizeof(Line) + 3]) {}

    void *address() const { return &storage[1]; }

    void fill(uint8_t noise) { memset(storage.get(), noise, size + 2 * sizeof(Line)); }

    bool guards_hold(uint8_t noise) const
    {
        const uint8_t *before = storage[0].bytes, *after = static_cast<uint8_t *>(address()) + size;
        return std::count(before, before + sizeof(Line), noise) == sizeof(Line) &&
               std::count(after, after + sizeof(Line), noise) == sizeof(Line);
    }

    // While a block runs, ASan reports a read of a guard too, and at the line that made it.
    void poison_guards() const
    {
        ASAN_POISON_MEMORY_REGION(storage.get(), sizeof(Line));
        ASAN_POISON_MEMORY_REGION(static_cast<uint8_t *>(address()) + size, sizeof(Line));
    }
    void unpoison() const { ASAN_UNPOISON_MEMORY_REGION(storage.get(), size + 2 * sizeof(Line)); }

    const size_t size;
    bool in_use = false; // by the block that is running

private:
    struct alignas(256) Line {
        uint8_t bytes[256];
    };
    std::unique_ptr<Line[]> storage;
};

// The state of the block that is running.
const Launch *current_launch;
std::mt19937_64 random;
std::string fault;
Fibre scheduler, fibres[threads_max], *running = &scheduler;
bool ended[threads_max];
Warp warps[threads_max / warp_size], *warp;
size_t turn;    // of the running thread, in its warp
unsigned stops; // where the warp's lanes have stopped in this round
bool any_vote, last_votes;
uint8_t noise;
std::vector<SharedVariable *> shared_in_use;
SharedVariable *dynamic_shared;

void arrive(transfer_t transfer, [[maybe_unused]] void *fake_stack)
{
    auto *from = static_cast<Fibre *>(transfer.data);
    from->context = transfer.fctx;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(fake_stack, &from->stack, &from->stack_size);
#endif
}

// A return that follows a switch is always mispredicted, so these three are inlined.
[[gnu::always_inline]] inline void switch_to(Fibre *next)
{
    Fibre *self = running;
    running = next;
    void *fake_stack = nullptr;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(&fake_stack, next->stack, next->stack_size);
#endif
    arrive(jump_fcontext(next->context, self), fake_stack);
}

[[gnu::always_inline]] inline void give_turn()
{
    threadIdx.x = warp->threads[turn];
    switch_to(&fibres[threadIdx.x]);
}

// Each lane hands over to the next one directly, which halves the number of switches.
[[gnu::always_inline]] inline void stop(Stop where)
{
    stops |= where;
    if (++turn < warp->threads.size())
        give_turn();
    else
        switch_to(&scheduler);
}

void thread_main(transfer_t transfer)
{
    arrive(transfer, nullptr);
    for (;;) {
        current_launch->kernel();
        ended[threadIdx.x] = true;
        stop(AT_END);
    }
}

void create_fibres()
{
    static char stacks[threads_max][stack_bytes];
    for (size_t i = 0; i < threads_max; i++)
        fibres[i] = {make_fcontext(std::end(stacks[i]), stack_bytes, thread_main), stacks[i], stack_bytes};
}

void report(const std::string &what)
{
    if (fault.empty())
        fault = "block " + std::to_string(blockIdx.x) + " of " + std::to_string(gridDim.x) + ", with " +
                std::to_string(blockDim.x) + " threads: " + what;
}

void *use(SharedVariable *variable)
{
    if (!variable->in_use) {
        variable->in_use = true;
        variable->fill(noise);
        variable->poison_guards();
        shared_in_use.push_back(variable);
    }
    return variable->address();
}

// Runs a warp until its lanes are all at a barrier or have ended.
void run_warp(Warp &which)
{
    warp = &which;
    std::vector<unsigned> &threads = warp->threads;
    while (!threads.empty()) {
        turn = stops = 0;
        warp->row ^= 1;
        memset(warp->values[warp->row], 0, sizeof warp->values[0]);
        give_turn();
        if (stops & AT_END)
            threads.erase(std::remove_if(threads.begin(), threads.end(), [](unsigned i) { return ended[i]; }),
                          threads.end());
        if (stops & AT_WARP_CALL && stops & AT_BARRIER)
            report("some lanes of a warp are at __syncthreads, and others at a call for the whole warp");
        if (!(stops & AT_WARP_CALL))
            return;
    }
}

// Returns the bytes of shared memory that the block used.
size_t run_block()
{
    std::vector<Warp *> waiting;
    for (unsigned first = 0; first < blockDim.x; first += warp_size) {
        Warp *next = waiting.emplace_back(&warps[first / warp_size]);
        next->threads.resize(std::min<size_t>(warp_size, blockDim.x - first));
        std::iota(next->threads.begin(), next->threads.end(), first);
        std::shuffle(next->threads.begin(), next->threads.end(), random);
    }
    std::fill_n(ended, blockDim.x, false);
    noise = uint8_t(1 + random() % 254); // neither 0 nor 0xff, which kernels write most
    use(dynamic_shared);

    while (!waiting.empty()) {
        std::shuffle(waiting.begin(), waiting.end(), random);
        last_votes = std::exchange(any_vote, false);
        for (Warp *each : waiting)
            run_warp(*each);
        auto has_ended = [](Warp *each) { return each->threads.empty(); };
        waiting.erase(std::remove_if(waiting.begin(), waiting.end(), has_ended), waiting.end());
    }

    size_t bytes = 0;
    for (SharedVariable *variable : std::exchange(shared_in_use, {})) {
        variable->in_use = false;
        variable->unpoison();
        if (!variable->guards_hold(noise))
            report("a write outside a shared variable of " + std::to_string(variable->size) + " bytes");
        bytes += variable->size;
    }
    return bytes;
}

} // namespace

Outcome run(const Launch &launch, uint64_t seed)
{
    if (!fibres[0].context)
        create_fibres();
    current_launch = &launch;
    random.seed(seed);
    gridDim.x = launch.blocks;
    blockDim.x = launch.threads;
    SharedVariable dynamic(launch.dynamic_bytes);
    dynamic_shared = &dynamic;

    std::vector<unsigned> order(launch.blocks);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random);
    size_t shared_bytes = 0;
    for (size_t i = 0; i < order.size() && fault.empty() && shared_bytes <= launch.shared_limit; i++) {
        blockIdx.x = order[i];
        shared_bytes = std::max(shared_bytes, run_block());
    }
    dynamic_shared = nullptr;
    return {shared_bytes, std::exchange(fault, {})};
}

const uint32_t *exchange_in_warp(uint32_t value)
{
    uint32_t *row = warp->values[warp->row];
    row[threadIdx.x % warp_size] = value;
    stop(AT_WARP_CALL);
    return row;
}

bool wait_for_block(bool vote)
{
    any_vote |= vote;
    stop(AT_BARRIER);
    return last_votes;
}

void *dynamic_shared_memory(size_t least, size_t most)
{
    if (dynamic_shared->size < least || dynamic_shared->size > most) {
        // The kernel cannot be stopped here, and would go on to write outside its memory.
        fprintf(stderr, "emulator: a kernel that takes %zu to %zu bytes of dynamic shared memory got %zu\n",
                least, most, dynamic_shared->size);
        abort();
    }
    return dynamic_shared->address();
}

} // namespace emulator

// `__shared__` variables are thread-local ones, compiled with -femulated-tls. So the compiler asks this
// function for their addresses, and tells it their sizes. The structure is the compiler's.
struct EmulatedVariable {
    size_t size, alignment;
    emulator::SharedVariable *ours;
    void *initial_value;
};

extern "C" void *__emutls_get_address(EmulatedVariable *variable)
{
    if (!variable->ours)
        variable->ours = new emulator::SharedVariable(variable->size);
    return emulator::use(variable->ours);
}
