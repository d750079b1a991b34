// KawPow's search with a gap where the period's program goes. ptx.mk turns this file into PTX, NVIDIA's
// portable assembly language, and kawpow_ptx.cu fills the gap. The two share the PTX registers that are
// declared here.
#include <utility>

#include "gpu/kernels/kawpow_search.cuh"

struct CompiledLane {
    uint32_t registers[KAWPOW_REGISTERS_MAX] = {};

    DEVICE uint32_t get(int index) const { return registers[index]; }
    DEVICE void set(int index, uint32_t value) { registers[index] = value; }

    template <int Index>
    DEVICE void hand_over()
    {
        asm volatile("mov.b32 mix%1, %0;" ::"r"(registers[Index]), "n"(Index));
    }

    template <int Index>
    DEVICE void take_back()
    {
        asm volatile("mov.b32 %0, mix%1;" : "=r"(registers[Index]) : "n"(Index));
    }

    // The assembler removes all of these moves.
    template <int... Index>
    DEVICE void run_program(uintptr_t row_part, std::integer_sequence<int, Index...>)
    {
        (hand_over<Index>(), ...);
        asm volatile("ld.global.cg.v4.u32 {row0, row1, row2, row3}, [%0];\n// THE PROGRAM\n" ::"l"(row_part)
                     : "memory");
        (take_back<Index>(), ...);
    }

    // CUDA aligns the DAG to the size of a row, so that an XOR on the address stays within the row.
    DEVICE void run_program(const uint4 *dag, uint32_t row, uint32_t own, uint32_t loop)
    {
        constexpr uint32_t part_bytes = sizeof *dag, row_bytes = KAWPOW_LANES * part_bytes;
        uintptr_t own_part = reinterpret_cast<uintptr_t>(dag + own) + uint64_t(row) * row_bytes;
        run_program(own_part ^ (loop * part_bytes % row_bytes),
                    std::make_integer_sequence<int, KAWPOW_REGISTERS_MAX>());
    }
};

// Some warps run faster than others. So each takes its block's next 32 nonces when it is ready, and all end
// at about the same time. A branch in place of the predicate would slow every later shuffle.
DEVICE uint32_t take_nonces(uint32_t *taken)
{
    uint32_t earlier = 0;
    asm volatile(
        "{ .reg .pred is_first; setp.eq.u32 is_first, %1, 0; @is_first atom.shared.add.u32 %0, [%2], 32; }"
        : "+r"(earlier)
        : "r"(threadIdx.x % 32), "r"(uint32_t(__cvta_generic_to_shared(taken))));
    return __shfl_sync(~0U, earlier, 0) * gridDim.x + blockIdx.x * 32;
}

// The bound gives each thread 64 registers. With fewer, and so more threads, it was no faster.
extern "C" __global__ void __launch_bounds__(1024) search_kawpow(kawpow::Search search, uint32_t copy_bits)
{
    extern __shared__ uint32_t table[];
    __shared__ uint32_t taken;
    if (threadIdx.x == 0)
        taken = 0;
    kawpow::load_table(table, search, copy_bits);
    asm volatile(".reg .b32 mix<32>, row<4>, table, own_copy, value, other; .reg .pred never;"
                 "mov.b32 table, %0; mov.b32 own_copy, %1; setp.eq.u32 never, %2, 0;" ::"r"(
                     uint32_t(__cvta_generic_to_shared(table))),
                 "r"((threadIdx.x & low_bits(copy_bits)) * uint32_t(sizeof *table)), "r"(search.registers));
    CompiledLane lane;
#pragma unroll 1
    for (uint32_t first; __all_sync(~0U, (first = take_nonces(&taken)) < search.hits.count);)
        kawpow::try_nonce(search, lane, first + threadIdx.x % 32);
}
