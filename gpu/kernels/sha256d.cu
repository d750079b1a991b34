// SHA-256d of Bitcoin's header.
#include "gpu/kernels/hits.cuh"
#include "gpu/kernels/sha256.cuh"

namespace
{

using namespace sha256;

constexpr uint32_t threads = 256, nonces_per_thread = 32, nonces_per_block = threads * nonces_per_thread;
constexpr uint32_t nonces_per_multiprocessor = 1 << 21;

__global__ void __launch_bounds__(threads) search_sha256d(Header header, Hits hits)
{
    uint32_t first = (blockIdx.x * threads + threadIdx.x) * nonces_per_thread;
#pragma unroll 1
    for (uint32_t steps = first; steps != first + nonces_per_thread; steps++) {
        Word tail[16] = {{header.words[16]},
                         {header.words[17]},
                         {header.words[18]},
                         {header.nonce_word(steps), true},
                         {end_mark}};
        tail[15] = {8 * BITCOIN_BLOCK_SIZE};
        State inner = compress(header.first_block, tail);

        Word digest[16] = {};
#pragma unroll
        for (int i = 0; i < 8; i++)
            digest[i] = {inner.words[i], true};
        digest[8] = {end_mark};
        digest[15] = {8 * sizeof inner};
        hits.consider(steps, swap_bytes(compress(initial(), digest).words[7]));
    }
}

struct Sha256d : CardSolver {
    bool create(const solver_setup &setup, error *error)
    {
        batch = setup.device->multiprocessors * nonces_per_multiprocessor;
        return card.open(setup, HITS_MAX, error);
    }

    void queue(const search &search)
    {
        card.launch(search_sha256d, blocks_for(search.count, nonces_per_block), threads, 0,
                    Header(search.puzzle), Hits(card, search));
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_sha256d = solver_ops_of<Sha256d>;
