// SHAllenge: one block of SHA-256 for each string. gpu/pow/shallenge.h gives the places of the digits.
//
// A thread loops over digit 0 and its block fixes digit 1. Both lie in word 13, which is thus the only one
// that varies in the loop, and the same for a whole warp. The thread fixes digits 2 to 5, in word 12.
#include "gpu/kernels/hits.cuh"
#include "gpu/kernels/sha256.cuh"

namespace
{

using namespace sha256;

constexpr uint32_t base = 64, threads = 256, nonces_per_run = base * base;
constexpr uint32_t nonces_per_multiprocessor = 1 << 22;

__constant__ char digits[] = SHALLENGE_DIGITS;

// The string, and its number's low 36 bits.
struct FirstString {
    uint32_t words[14];
    uint64_t number;
};

__global__ void __launch_bounds__(threads) search_shallenge(FirstString first, Hits hits)
{
    uint32_t run = blockIdx.x / base * threads + threadIdx.x, second_digit = blockIdx.x % base;
    uint32_t steps = run * nonces_per_run + second_digit * base - first.number % nonces_per_run;
    uint32_t high_digits = first.number / nonces_per_run + run;

    Word block[16] = {};
#pragma unroll
    for (int i = 0; i < 12; i++)
        block[i] = {first.words[i]};
#pragma unroll
    for (int i = 0; i < 4; i++)
        block[12].value |= uint32_t(digits[(high_digits >> 6 * i) % base]) << 8 * i;
    block[15] = {8 * (SHALLENGE_HEADER_SIZE + SHALLENGE_NONCE_SIZE)};
    uint32_t last_word = (first.words[13] & 0xff0000ff) | digits[second_digit] << 16;

#pragma unroll 1
    for (uint32_t digit = 0; digit < base; digit++) {
        block[13] = {last_word | digits[digit] << 8, true};
        hits.consider(steps + digit, compress(initial(), block).words[0]);
    }
}

struct Shallenge : CardSolver {
    bool create(const solver_setup &setup, error *error)
    {
        batch = setup.device->multiprocessors * nonces_per_multiprocessor;
        return card.open(setup, HITS_MAX, error);
    }

    void queue(const search &search)
    {
        uint8_t text[sizeof FirstString::words];
        memcpy(text, search.puzzle.header, SHALLENGE_HEADER_SIZE);
        memcpy(text + SHALLENGE_HEADER_SIZE, search.puzzle.nonce, SHALLENGE_NONCE_SIZE);
        text[sizeof text - 1] = end_mark >> 24;
        FirstString first = {{}, shallenge_number(&search.puzzle) % (uint64_t(1) << 36)};
        for (size_t i = 0; i < COUNT_OF(first.words); i++)
            first.words[i] = load_be32(text + 4 * i);

        uint32_t spanned = search.count + first.number % nonces_per_run;
        card.launch(search_shallenge, blocks_for(spanned, threads * nonces_per_run) * base, threads, 0, first,
                    Hits(card, search));
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_shallenge = solver_ops_of<Shallenge>;
