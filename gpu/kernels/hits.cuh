// What the kernels of all hash searches share: which nonces count, and how a hit is reported.
#pragma once

#include "gpu/runtime/card.cuh"

// A grid may try more nonces than the search has. Their hits are left out here, off the path of a miss.
struct Hits {
    Results results;
    uint32_t count, target;

    Hits(Card &card, const search &search)
        : results(card.result_buffer()), count(search.count), target(load_be32(search.target.bytes))
    {
    }

    // `first_bits` are the most significant of the hash of the nonce that is `steps` past the first.
    DEVICE void consider(uint32_t steps, uint32_t first_bits) const
    {
        if (__builtin_expect(first_bits <= target, false) && steps < count)
            if (uint32_t *candidate = results.claim())
                *candidate = steps;
    }
};
