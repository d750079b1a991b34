// What kernels use of a GPU, for the emulator. gpu/runtime/cuda/device.cuh says what each function is for.
#pragma once

#include <algorithm>
#include <utility>

#include "tests/emulator/scheduler.h"

#define __host__
#define __device__
#define __global__
#define __constant__
#define __shared__ static thread_local
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

#define DEVICE inline __attribute__((always_inline))
#define ANYWHERE DEVICE
#define DEVICE_NOINLINE __attribute__((noinline))

namespace vendor
{

using emulator::warp_size;

DEVICE void sync_warp()
{
    emulator::exchange_in_warp(0);
}

} // namespace vendor

#include "gpu/runtime/portable.cuh"

DEVICE void __syncthreads()
{
    emulator::wait_for_block(false);
}

DEVICE int __syncthreads_or(int vote)
{
    return emulator::wait_for_block(vote);
}

// One thread runs at a time, so every access is atomic and in order.
DEVICE void __threadfence() {}

#define EMULATED_ATOMIC(name, result)                                                                        \
    template <class T>                                                                                       \
    DEVICE T name(T *at, std::common_type_t<T> value)                                                        \
    {                                                                                                        \
        return std::exchange(*at, result);                                                                   \
    }
EMULATED_ATOMIC(atomicAdd, *at + value)
EMULATED_ATOMIC(atomicSub, *at - value)
EMULATED_ATOMIC(atomicOr, *at | value)
EMULATED_ATOMIC(atomicAnd, *at &value)
EMULATED_ATOMIC(atomicXor, *at ^ value)
EMULATED_ATOMIC(atomicMin, min(*at, value))
EMULATED_ATOMIC(atomicMax, max(*at, value))
EMULATED_ATOMIC(atomicExch, value)

template <class T>
DEVICE T atomicCAS(T *at, std::common_type_t<T> expected, std::common_type_t<T> value)
{
    return std::exchange(*at, *at == expected ? value : *at);
}

namespace vendor
{

constexpr int blocks_at_once(int wanted, int, size_t = 0)
{
    return wanted;
}

template <size_t LeastBytes, size_t MostBytes>
DEVICE void *dynamic_shared_memory()
{
    return emulator::dynamic_shared_memory(LeastBytes, MostBytes);
}

DEVICE uint32_t from_lane(uint32_t value, int source, int width = warp_size)
{
    return emulator::exchange_in_warp(value)[(lane() & -width) | (source & (width - 1))];
}

DEVICE uint32_t from_lane_xor(uint32_t value, int distance)
{
    return from_lane(value, lane() ^ distance);
}

DEVICE uint32_t from_lane_below(uint32_t value, int distance)
{
    return from_lane(value, lane() >= distance ? lane() - distance : lane());
}

DEVICE uint32_t ballot(bool vote)
{
    const uint32_t *votes = emulator::exchange_in_warp(uint32_t(vote) << lane());
    uint32_t all = 0;
    for (int i = 0; i < warp_size; i++)
        all |= votes[i];
    return all;
}

ANYWHERE uint64_t rotate_left(uint64_t word, int count)
{
    return __builtin_rotateleft64(word, count);
}

} // namespace vendor
