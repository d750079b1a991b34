// For the back ends that clang compiles without CUDA's headers: the types of CUDA's language, and in plain
// C++ all that cuda/device.cuh does with an instruction of NVIDIA's. That file says what each function is
// for.
//
// The back end first defines the keywords, threadIdx, `vendor::warp_size` and `vendor::sync_warp`.
#pragma once

#include <cstdint>
#include <type_traits>

struct alignas(8) uint2 {
    uint32_t x, y;
};

// A vector of clang's, whose elements are x, y, z and w. A structure that is only copied would be kept in
// memory.
typedef uint32_t uint4 __attribute__((ext_vector_type(4)));

// As in CUDA, the two may be of different types.
template <class A, class B>
ANYWHERE constexpr std::common_type_t<A, B> min(A a, B b)
{
    std::common_type_t<A, B> left = a, right = b;
    return left < right ? left : right;
}

template <class A, class B>
ANYWHERE constexpr std::common_type_t<A, B> max(A a, B b)
{
    std::common_type_t<A, B> left = a, right = b;
    return left > right ? left : right;
}

namespace vendor
{

DEVICE int lane()
{
    return threadIdx.x % warp_size;
}

DEVICE int popcount(uint32_t word)
{
    return __builtin_popcount(word);
}

DEVICE uint32_t multiply_high(uint32_t a, uint32_t b)
{
    return uint64_t(a) * b >> 32;
}

DEVICE uint32_t reverse_bits(uint32_t word)
{
    return __builtin_bitreverse32(word);
}

DEVICE uint64_t from_halves(uint32_t low, uint32_t high)
{
    return uint64_t(high) << 32 | low;
}

DEVICE uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector)
{
    auto byte = [&](int place) {
        return uint32_t(uint8_t(from_halves(low, high) >> 8 * (selector >> 4 * place & 7))) << 8 * place;
    };
    return byte(0) | byte(1) | byte(2) | byte(3);
}

// Written so that the compiler sees one funnel shift in it.
DEVICE uint32_t funnel_right(uint32_t low, uint32_t high, int shift)
{
    shift &= 31;
    return shift ? low >> shift | high << (32 - shift) : low;
}

ANYWHERE uint32_t add_by_multiplier(uint32_t a, uint32_t b)
{
    return a + b;
}

template <class T>
DEVICE T read_only(const T *global)
{
    return *global;
}

DEVICE uint4 read_once(const uint4 *global)
{
    return *global;
}

DEVICE void write_once(uint4 *global, uint4 value)
{
    *global = value;
}

DEVICE void prefetch(const void *) {}

constexpr bool copies_in_background = false;

DEVICE void start_copy(uint4 *shared, const uint4 *global)
{
    *shared = *global;
}

DEVICE void finish_copies() {}

template <int Parts>
DEVICE void start_warp_store(uint4 *global, const uint4 *shared)
{
    sync_warp();
#pragma unroll
    for (int first = 0; first < Parts; first += warp_size)
        global[first + lane()] = shared[first + lane()];
}

DEVICE void release_warp_stores()
{
    sync_warp();
}

DEVICE void finish_warp_stores()
{
    sync_warp();
}

} // namespace vendor
