// Words of a thread's own that it indexes at run time, with the same index in the whole block. An ordinary
// array would go to the card's main memory.
#pragma once

#include "gpu/runtime/vendor.cuh"

namespace vendor
{

// A kernel has one of these, and its blocks have `Threads`.
template <int Words, int Threads>
class IndexedWords
{
public:
#ifdef __NVCC__
    // NVIDIA's cards cannot index their registers, so each thread has a column of shared memory.
    DEVICE uint32_t get(uint32_t index) const
    {
        return word(index);
    }
    DEVICE void set(uint32_t index, uint32_t value)
    {
        word(index) = value;
    }

private:
    static DEVICE uint32_t &word(uint32_t index)
    {
        __shared__ uint32_t words[Words][Threads];
        return words[index][threadIdx.x];
    }
#else
    // AMD's cards can, and clang makes them do it for a vector of up to 32 words.
    DEVICE uint32_t get(uint32_t index) const
    {
        return words[index];
    }
    DEVICE void set(uint32_t index, uint32_t value)
    {
        words[index] = value;
    }

private:
    typedef uint32_t Vector __attribute__((ext_vector_type(Words)));
    Vector words = 0;
#endif
};

} // namespace vendor
