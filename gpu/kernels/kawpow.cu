// The solver of KawPow, FiroPoW and MeowPow, and the kernel that interprets a period's program. NVIDIA's
// cards use that kernel only until the program is compiled; the other back ends have no compiler, and always
// use it.
#include "gpu/kernels/ethash_dag.cuh"
#include "gpu/kernels/kawpow_search.cuh"
#include "gpu/runtime/indexed_words.cuh"

#ifdef __NVCC__
#include "gpu/kernels/ptx/kawpow_compiler.cuh"
#else
namespace kawpow
{
struct Compiler {
    void open(const Card &, const solver_setup &) {}
    void retarget(const Card &, uint64_t) {}
    bool launch(Card &, const Search &) { return false; }
};
} // namespace kawpow
#endif

namespace
{

constexpr int interpreter_threads = 256;
constexpr uint32_t nonces_per_multiprocessor = 24 << 10; // in one launch

// A step, padded so that it takes one load.
struct alignas(8) Step : kawpow_step {
};

DEVICE uint32_t rotate(uint32_t word, uint32_t right_by)
{
    return vendor::funnel_right(word, word, right_by);
}

DEVICE uint32_t leading_zeros(uint32_t word)
{
    uint32_t reversed = vendor::reverse_bits(word);
    return vendor::popcount(~reversed & (reversed - 1));
}

DEVICE uint32_t math(uint32_t value, uint32_t a, uint32_t b)
{
    switch (value) {
    case KAWPOW_ADD:
        return a + b;
    case KAWPOW_MULTIPLY:
        return a * b;
    case KAWPOW_MULTIPLY_HIGH:
        return vendor::multiply_high(a, b);
    case KAWPOW_MIN:
        return min(a, b);
    case KAWPOW_ROTATE_LEFT:
        return rotate(a, -b);
    case KAWPOW_ROTATE_RIGHT:
        return rotate(a, b);
    case KAWPOW_AND:
        return a & b;
    case KAWPOW_OR:
        return a | b;
    case KAWPOW_XOR:
        return a ^ b;
    case KAWPOW_LEADING_ZEROS:
        return leading_zeros(a) + leading_zeros(b);
    default:
        return vendor::popcount(a) + vendor::popcount(b);
    }
}

struct InterpretedLane : vendor::IndexedWords<KAWPOW_REGISTERS_MAX, interpreter_threads> {
    const Step *steps;
    uint32_t rowless_steps;
    const uint32_t *table;

    DEVICE Step step_at(uint32_t index) const
    {
        uint2 words = vendor::read_only(reinterpret_cast<const uint2 *>(steps + index));
        Step step;
        __builtin_memcpy(&step, &words, sizeof step);
        return step;
    }

    DEVICE void merge(const Step &step, uint32_t value)
    {
        uint32_t old = get(step.target);
        int right_by = step.merge == KAWPOW_ROTATE_LEFT_XOR ? 32 - step.rotation : step.rotation;
        set(step.target, step.merge == KAWPOW_TIMES_33_PLUS  ? old * 33 + value
                         : step.merge == KAWPOW_XOR_TIMES_33 ? (old ^ value) * 33
                                                             : rotate(old, right_by) ^ value);
    }

    DEVICE void run_program(const uint4 *dag, uint32_t row, uint32_t own, uint32_t loop)
    {
        uint4 part = vendor::read_only(dag + size_t(row) * KAWPOW_LANES + (own ^ loop) % KAWPOW_LANES);
#pragma unroll 1
        for (uint32_t i = 0; i < rowless_steps; i++) {
            Step step = step_at(i);
            uint32_t a = get(step.a);
            merge(step, step.value == KAWPOW_TABLE_WORD ? table[a % KAWPOW_TABLE_WORDS]
                                                        : math(step.value, a, get(step.b)));
        }
#pragma unroll
        for (int word = 0; word < KAWPOW_LANE_WORDS; word++)
            merge(step_at(rowless_steps + word), word_of(part, word));
    }
};

__global__ void __launch_bounds__(interpreter_threads)
    interpret_kawpow(kawpow::Search search, const Step *__restrict__ steps, uint32_t step_count)
{
    __shared__ uint32_t table[KAWPOW_TABLE_WORDS];
    kawpow::load_table(table, search, 0);
    InterpretedLane lane = {{}, steps, step_count - KAWPOW_LANE_WORDS, table};
    kawpow::try_nonce(search, lane, blockIdx.x * interpreter_threads + threadIdx.x);
}

struct Kawpow : CardSolver {
    const algo *algorithm;
    hashimoto::Dag dag;
    kawpow::Compiler compiler;
    Step *steps; // on the card
    uint32_t step_count;

    bool create(const solver_setup &setup, error *error)
    {
        batch = setup.device->multiprocessors * nonces_per_multiprocessor;
        algorithm = setup.algo;
        if (!card.open(setup, HITS_MAX, error) ||
            !card.allocate([&](Arena &arena) { steps = arena.take<Step>(KAWPOW_STEPS_MAX); }, error))
            return false;
        compiler.open(card, setup); // it works while the DAG is built
        return dag.create(card, *setup.dataset, error);
    }

    // A search may still be running, and the compiler unloads its kernel.
    ~Kawpow() { card.finish(); }

    bool retarget(uint64_t period, error *error)
    {
        kawpow_program program = kawpow_program_of(algorithm, period);
        Step padded[KAWPOW_STEPS_MAX] = {};
        step_count = program.count;
        for (unsigned i = 0; i < step_count; i++)
            padded[i] = {program.steps[i]};
        card.copy(steps, padded, sizeof padded);
        compiler.retarget(card, period);
        return card.healthy(error);
    }

    void queue(const search &wanted)
    {
        const kawpow_rules &rules = *kawpow_rules_of(algorithm);
        kawpow::Search search = {Hits(card, wanted), dag.parts, dag.pages / 2, rules.registers, {}, {}};
        memcpy(search.first_state, wanted.puzzle.header, 32);
        search.first_state[8] = load_be32(wanted.puzzle.nonce + 4);
        search.first_state[9] = load_be32(wanted.puzzle.nonce);
        memcpy(search.first_state + 10, rules.first_padding, sizeof rules.first_padding);
        memcpy(search.final_padding, rules.final_padding, sizeof rules.final_padding);
        if (!compiler.launch(card, search))
            card.launch(interpret_kawpow, blocks_for(wanted.count, interpreter_threads), interpreter_threads,
                        0, search, steps, step_count);
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_kawpow = solver_ops_of<Kawpow>;
