// Momentum: the equal ones among 2^26 birthdays of 50 bits. They go from the hash straight to the matcher.
#include <sodium.h>

#include "gpu/kernels/matcher.cuh"
#include "gpu/kernels/sha512.cuh"

namespace
{

constexpr int bin_bits = 10, threads = 512, blocks_per_sm = 2;
constexpr uint32_t birthday_count = 1 << MOMENTUM_INDEX_BITS, per_digest = 8,
                   per_block = threads * per_digest;

using BirthdayBins = Bins<bin_bits, (birthday_count >> bin_bits)>;
using Sorter = BinSorter<BirthdayBins>;
constexpr size_t sorter_bytes = Sorter::shared_bytes(per_block);

// The message is an index and the header's hash. This is its padded block with the index left zero.
struct Message {
    static constexpr int bytes = 4 + crypto_hash_sha256_BYTES;
    uint64_t words[5];

    explicit Message(const puzzle &puzzle)
    {
        uint8_t header[BITCOIN_BLOCK_SIZE], text[sizeof words] = {};
        bitcoin_block(&puzzle, header);
        crypto_hash_sha256(text + 4, header, sizeof header);
        crypto_hash_sha256(text + 4, text + 4, crypto_hash_sha256_BYTES);
        text[bytes] = 0x80;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            words[i] = load_be64(text + 8 * i);
    }

    // Those from `first`, a multiple of 8.
    DEVICE void birthdays(uint32_t first, uint64_t (&birthdays)[per_digest]) const
    {
        uint64_t block[16] = {vendor::from_halves(words[0], swap_bytes(first)), words[1], words[2], words[3],
                              words[4]},
                 digest[per_digest];
        block[15] = 8 * bytes;
        sha512::hash_block(block, digest);
#pragma unroll
        for (uint32_t i = 0; i < per_digest; i++)
            birthdays[i] = vendor::from_halves(swap_bytes(digest[i] >> 32), swap_bytes(digest[i])) >>
                           (64 - MOMENTUM_BIRTHDAY_BITS);
    }
};

__global__ void __launch_bounds__(threads, vendor::blocks_at_once(blocks_per_sm, threads, sorter_bytes))
    hash_birthdays(Message message, BirthdayBins bins)
{
    uint32_t block_first = blockIdx.x * per_block, own_offset = threadIdx.x * per_digest;
    uint64_t keys[per_digest];
    message.birthdays(block_first + own_offset, keys);
    dynamic_shared<Sorter, sorter_bytes>().sort(bins, keys, per_block, block_first,
                                                [&](int i) { return own_offset + i; });
}

// The matcher compared 42 of the bits. Two lanes hash a match again, and each reports one order of it.
__global__ void confirm(Message message, const Matches *matches, Results results)
{
    uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    if ((thread - vendor::lane()) / 2 >= matches->size())
        return;
    uint2 match = matches->positions[min(thread / 2, matches->size() - 1)];
    uint32_t own = thread % 2 ? match.x : match.y, other = thread % 2 ? match.y : match.x;
    uint64_t birthdays[per_digest];
    message.birthdays(own - own % per_digest, birthdays);
    uint32_t last_bits = birthdays[own % per_digest] >> 32;
    if (vendor::from_lane_xor(last_bits, 1) == last_bits && thread / 2 < matches->size())
        if (uint32_t *candidate = results.claim())
            candidate[0] = own, candidate[1] = other;
}

struct Momentum : CardSolver {
    BirthdayBins bins;

    bool create(const solver_setup &setup, error *error)
    {
        return card.open(setup, 64, error) && card.allocate(
                                                  [&](Arena &arena) {
                                                      bins.lay_out_counts(arena);
                                                      bins.lay_out_scratch(arena);
                                                  },
                                                  error);
    }

    void queue(const search &search)
    {
        Message message(search.puzzle);
        card.launch(hash_birthdays, birthday_count / per_block, threads, sorter_bytes, message, bins);
        launch_match_bins(card, bins);
        card.launch(confirm, 2 * Matches::capacity / vendor::warp_size, vendor::warp_size, 0, message,
                    bins.matches, card.result_buffer());
        card.end_results();
    }
};

} // namespace

const solver_ops cuda_momentum = solver_ops_of<Momentum>;
