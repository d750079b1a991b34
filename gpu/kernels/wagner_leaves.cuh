// Layer 0 of an Equihash search: from a puzzle to leaves in their buckets.
//
// A block scatters the leaves of a few warps' worth of digests. To compute them all would make it wait for
// the integer pipe, so the first rounds of the search before, which wait for memory, store some of them
// early.
#pragma once

#include "gpu/kernels/blake2b.cuh"
#include "gpu/kernels/wagner_plan.cuh"

// The work of hashing one nonce, or none. Its kernels have a block for each bucket.
template <class V>
class Leaves
{
    using Plan = LayerPlan<V, 0>;
    using Memory = WagnerMemory<V>;
    static constexpr int leaf_bytes = Memory::leaf_bytes, per_digest = Memory::leaves_per_digest;
    static constexpr int digest_parts = Memory::digest_parts, sum_group = 16;
    static constexpr uint32_t count = 1U << V::leaf_bits, digests = blocks_for(count, per_digest);
    static constexpr uint32_t warp = vendor::warp_size, stride = warp << V::bucket_bits;
    static_assert(V::early_warps * stride <= digests && V::early_warps % V::early_rounds == 0);

public:
    // Enough for a block to take all its digests at once.
    static constexpr uint32_t threads = warp * blocks_for(digests, stride);

    // `memory` is that of the search that will use the leaves.
    Leaves(const puzzle *puzzle, const Memory &memory)
        : wanted(puzzle), out(memory.template layer<0>()), early_digests(memory.early_digests)
    {
        if (!puzzle)
            return;
        uint8_t message[V::header_bytes + V::nonce_bytes], personal[16] = {};
        memcpy(message, puzzle->header, V::header_bytes);
        memcpy(message + V::header_bytes, puzzle->nonce, V::nonce_bytes);
        memcpy(personal, puzzle->personal, PERSONAL_SIZE);
        personal[8] = V::n;
        personal[12] = V::k;
        prefix = {message, personal, per_digest * leaf_bytes};
    }

    template <int Round>
    DEVICE void store_early_digests() const
    {
        constexpr uint32_t warps = V::early_warps / V::early_rounds;
        if (!wanted || threadIdx.x >= warps * warp)
            return;
        uint32_t counter = first_counter() + Round * warps * stride;
        Bits<16> digest = digest_for(counter);
#pragma unroll
        for (int part = 0; part < digest_parts; part++)
            *early_part(counter, part) = part_of(digest, part);
    }

    // The digests of the block's first `early_warps` have been stored.
    DEVICE void scatter(uint32_t early_warps) const
    {
#pragma unroll 1
        for (uint32_t counter = first_counter(); wanted && counter - vendor::lane() < digests;
             counter += blockDim.x / warp * stride) {
            auto stored = [&](int part) {
                return part < digest_parts ? *early_part(counter, part) : uint4{};
            };
            scatter_digest(counter < early_warps * stride ? gather<Bits<16>>(stored) : digest_for(counter),
                           counter);
        }
    }

private:
    static DEVICE uint32_t first_counter()
    {
        return threadIdx.x / warp * stride + blockIdx.x * warp + vendor::lane();
    }

    DEVICE uint4 *early_part(uint32_t counter, int part) const
    {
        return early_digests + (counter / warp * digest_parts + part) * warp + counter % warp;
    }

    // The whole warp calls these two.
    DEVICE Bits<16> digest_for(uint32_t counter) const
    {
        Bits<16> digest = prefix.digest(counter);
#pragma unroll
        for (int distance = 1; V::summed && distance < sum_group; distance *= 2) {
            uint32_t taken = counter % sum_group >= distance;
#pragma unroll
            for (uint32_t &word : digest.words)
                word += taken * vendor::from_lane_below(word, distance);
        }
        return digest;
    }

    DEVICE void scatter_digest(Bits<16> digest, uint32_t counter) const
    {
        // Equihash counts bits from the top of each byte, and records count from the bottom. That only
        // matters where a digit ends inside a byte.
        if (Plan::digit_bits % 8) {
#pragma unroll
            for (uint32_t &word : digest.words)
                word = vendor::reverse_bits(swap_bytes(word));
        }
#pragma unroll
        for (int i = 0; i < per_digest; i++) {
            int at = 8 * leaf_bytes * i + V::blank_bits;
            uint32_t index = counter * per_digest + i;
            typename Plan::Shape::Record leaf = {};
            leaf.copy(0, Plan::trail_at, digest, at + V::bucket_bits);
            leaf.put(Plan::trail_at, V::leaf_bits, index);
            out.scatter(index < count, digest.get(at, V::bucket_bits), leaf);
        }
    }

    bool wanted;
    Layer<typename Plan::Shape> out;
    uint4 *early_digests;
    blake2b::Prefix<V::header_bytes + V::nonce_bytes> prefix;
};

template <class V>
__global__ void __launch_bounds__(Leaves<V>::threads) scatter_leaves(Leaves<V> leaves, uint32_t early_warps)
{
    leaves.scatter(early_warps);
}
