// Layer 0 of an Equihash search: from a puzzle to the records of its leaves.
#pragma once

#include "gpu/kernels/blake2b.cuh"
#include "gpu/kernels/wagner_plan.cuh"

// The leaves of one nonce, or of none. Each BLAKE2b digest of the puzzle and a counter holds a few of them.
//
// A kernel that makes leaves has a block for each bucket. The digests are dealt out in `warps` parts, and in
// each part every block has one warp's worth, so that several kernels can share the work.
template <class V>
class Leaves
{
    using Plan = LayerPlan<V, 0>;
    static constexpr int leaf_bytes = (V::n + 7) / 8;

public:
    using Digest = Bits<16>;
    using Record = typename Plan::Shape::Record;

    static constexpr int per_digest = 512 / V::n, digest_bytes = per_digest * leaf_bytes;
    static constexpr uint32_t count = 1U << V::leaf_bits, digests = blocks_for(count, per_digest);
    static constexpr uint32_t per_part = vendor::warp_size << V::bucket_bits;
    static constexpr uint32_t warps = blocks_for(digests, per_part);
    // A digest depends on those before it in its group of so many, which neighbouring lanes make.
    static constexpr int sum_group = V::summed ? 16 : 1;

    bool wanted = false;

    Leaves() = default;

    explicit Leaves(const puzzle *puzzle) : wanted(puzzle)
    {
        if (!puzzle)
            return;
        uint8_t message[V::header_bytes + V::nonce_bytes], personal[16] = {};
        memcpy(message, puzzle->header, V::header_bytes);
        memcpy(message + V::header_bytes, puzzle->nonce, V::nonce_bytes);
        memcpy(personal, puzzle->personal, PERSONAL_SIZE);
        personal[8] = V::n;
        personal[12] = V::k;
        prefix = {message, personal, digest_bytes};
    }

    // The calling thread's counter, where the block's warps take the parts from `first_part` on.
    static DEVICE uint32_t own_counter(uint32_t first_part)
    {
        constexpr uint32_t warp = vendor::warp_size;
        return (first_part + threadIdx.x / warp) * per_part + blockIdx.x * warp + vendor::lane();
    }

    // The whole warp calls this, with counters that run on within each sum group.
    DEVICE Digest digest_for(uint32_t counter) const
    {
        Digest digest = prefix.digest(counter);
#pragma unroll
        for (int distance = 1; distance < sum_group; distance *= 2) {
            uint32_t taken = counter % sum_group >= distance;
#pragma unroll
            for (uint32_t &word : digest.words)
                word += taken * vendor::from_lane_below(word, distance);
        }
        // Equihash counts bits from the top of each byte, and records count from the bottom. That only
        // matters where a digit ends inside a byte.
        if (Plan::digit_bits % 8) {
#pragma unroll
            for (uint32_t &word : digest.words)
                word = vendor::reverse_bits(swap_bytes(word));
        }
        return digest;
    }

    // Where leaf number `leaf` of a digest has its bucket's bits, and where it ends.
    static DEVICE int start_of(int leaf)
    {
        return 8 * leaf_bytes * leaf + V::blank_bits;
    }
    static DEVICE int end_of(int leaf)
    {
        return 8 * leaf_bytes * leaf + V::n;
    }

    static DEVICE uint32_t bucket_of(const Digest &digest, int leaf)
    {
        return digest.get(start_of(leaf), V::bucket_bits);
    }

    static DEVICE Record record_of(const Digest &digest, int leaf, uint32_t index)
    {
        Record record = {};
        record.copy(0, Plan::trail_at, digest, start_of(leaf) + V::bucket_bits);
        if constexpr (Plan::trail_items > 0)
            record.put(Plan::trail_at, V::leaf_bits, index);
        return record;
    }

private:
    blake2b::Prefix<V::header_bytes + V::nonce_bytes> prefix;
};
