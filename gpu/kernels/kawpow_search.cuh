// The search of KawPow's family, all but the period's program. kawpow.cu completes it with an interpreter of
// the program, and ptx/kawpow_template.cuh with the program itself, which is compiled at run time.
//
// Each thread does the two Keccak permutations of a nonce of its own. Between the two, each group of 16 lanes
// mixes its 16 nonces, one after the other.
#pragma once

#include "gpu/kernels/divisor.cuh"
#include "gpu/kernels/hits.cuh"
#include "gpu/kernels/keccak.cuh"

extern "C" {
#include "gpu/pow/kawpow_program.h"
}

namespace kawpow
{

// What a launch is given.
struct Search {
    Hits hits;
    const uint4 *dag;
    Divisor rows;
    uint32_t registers;       // of each lane: 16 or 32
    uint32_t first_state[25]; // of Keccak: the header, the first nonce and the padding
    uint32_t final_padding[9];
};

// The table is the DAG's first words. A block keeps it in shared memory, each word 2^copy_bits times in a
// row.
DEVICE void load_table(uint32_t *table, const Search &search, uint32_t copy_bits)
{
    const auto *dag_words = reinterpret_cast<const uint32_t *>(search.dag);
    for (uint32_t i = threadIdx.x; i < KAWPOW_TABLE_WORDS << copy_bits; i += blockDim.x)
        table[i] = vendor::read_only(dag_words + (i >> copy_bits));
    __syncthreads();
}

DEVICE uint32_t fnv1a(uint32_t hash, uint32_t data)
{
    return (hash ^ data) * 0x01000193;
}

// The generator that draws a lane's first registers.
class Kiss99
{
public:
    DEVICE Kiss99(uint32_t seed_low, uint32_t seed_high, uint32_t lane)
        : z(fnv1a(FNV_BASIS, seed_low)), w(fnv1a(z, seed_high)), jsr(fnv1a(w, lane)), jcong(fnv1a(jsr, lane))
    {
    }

    DEVICE uint32_t draw()
    {
        z = 36969 * (z & 0xffff) + (z >> 16);
        w = 18000 * (w & 0xffff) + (w >> 16);
        jcong = 69069 * jcong + 1234567;
        jsr ^= jsr << 17;
        jsr ^= jsr >> 13;
        jsr ^= jsr << 5;
        return (((z << 16) + w) ^ jcong) + jsr;
    }

private:
    uint32_t z, w, jsr, jcong;
};

// Both halves are unrolled, so that every index is a constant.
template <class Action>
DEVICE void for_each_register(const Search &search, Action action)
{
    constexpr int half = KAWPOW_REGISTERS_MAX / 2;
#pragma unroll
    for (int i = 0; i < half; i++)
        action(i);
    if (search.registers > half) {
#pragma unroll
        for (int i = half; i < KAWPOW_REGISTERS_MAX; i++)
            action(i);
    }
}

// A whole group calls this with one nonce's seed. Lanes 0 to 7 each return their word of the mix hash.
//
// A `Lane` holds the lane's registers, with `get` and `set`. Its `run_program` reads part `own ^ loop` of the
// 16 parts of a row, which it should ask for first and use last.
template <class Lane>
DEVICE uint32_t mix(const Search &search, Lane &lane, uint32_t seed_low, uint32_t seed_high)
{
    uint32_t own = threadIdx.x % KAWPOW_LANES;
    Kiss99 random(seed_low, seed_high, own);
    for_each_register(search, [&](int i) { lane.set(i, random.draw()); });
#pragma unroll 1
    for (uint32_t loop = 0; loop < KAWPOW_LOOPS; loop++) {
        uint32_t row = search.rows.remainder(vendor::from_lane(lane.get(0), loop, KAWPOW_LANES));
        lane.run_program(search.dag, row, own, loop);
    }
    uint32_t fold = FNV_BASIS;
    for_each_register(search, [&](int i) { fold = fnv1a(fold, lane.get(i)); });
    return fnv1a(fnv1a(FNV_BASIS, fold), vendor::from_lane_xor(fold, 8));
}

// A whole warp calls this, each lane with the steps from the first nonce to its own.
template <class Lane>
DEVICE void try_nonce(const Search &search, Lane &lane, uint32_t steps)
{
    uint32_t state[25];
#pragma unroll
    for (int i = 0; i < 25; i++)
        state[i] = search.first_state[i];
    state[8] += steps;
    keccak::permute(state);

    // The state's first eight words stay for the second permutation, and the mix hash follows them.
#pragma unroll 1
    for (uint32_t turn = 0; turn < KAWPOW_LANES; turn++) {
        uint32_t mixed = mix(search, lane, vendor::from_lane(state[0], turn, KAWPOW_LANES),
                             vendor::from_lane(state[1], turn, KAWPOW_LANES));
#pragma unroll
        for (int i = 0; i < 8; i++) {
            uint32_t word = vendor::from_lane(mixed, i, KAWPOW_LANES);
            if (turn == threadIdx.x % KAWPOW_LANES)
                state[8 + i] = word;
        }
    }
#pragma unroll
    for (int i = 0; i < 9; i++)
        state[16 + i] = search.final_padding[i];
    keccak::permute(state);
    search.hits.consider(steps, swap_bytes(state[0]));
}

} // namespace kawpow
