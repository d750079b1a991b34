// The search of Ethash and Etchash.
#include "gpu/kernels/ethash_dag.cuh"
#include "gpu/kernels/hits.cuh"

namespace
{

using namespace hashimoto;

// `message` is the header and the first nonce.
__global__ void __launch_bounds__(threads, blocks_per_sm)
    search_ethash(Bits<10> message, const uint4 *dag, Divisor pages, Hits hits)
{
    __shared__ Items seeds;
    uint32_t steps = blockIdx.x * threads + threadIdx.x;
    message.words[8] += steps;
    seeds.put_own(keccak::hash<16>(message));
    Bits<8> mix_hash = walk(seeds, pages, [&](uint32_t page) { return dag + size_t(page) * page_parts; });

    Bits<24> last = {};
    last.copy(0, 512, seeds.own(), 0);
    last.copy(512, 256, mix_hash, 0);
    hits.consider(steps, swap_bytes(keccak::hash<8>(last).words[0]));
}

struct Ethash : CardSolver {
    Dag dag;

    bool create(const solver_setup &setup, error *error)
    {
        batch = setup.device->multiprocessors * nonces_per_multiprocessor;
        return card.open(setup, HITS_MAX, error) && dag.create(card, *setup.dataset, error);
    }

    void queue(const search &search)
    {
        Bits<10> message;
        memcpy(message.words, search.puzzle.header, 32);
        message.words[8] = load_be32(search.puzzle.nonce + 4);
        message.words[9] = load_be32(search.puzzle.nonce);
        card.launch(search_ethash, blocks_for(search.count, threads), threads, 0, message, dag.parts,
                    Divisor(dag.pages), Hits(card, search));
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_ethash = solver_ops_of<Ethash>;
