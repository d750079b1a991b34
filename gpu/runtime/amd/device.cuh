// What kernels use of an AMD GPU, written on clang's built-in functions so that no part of ROCm is needed to
// compile them. gpu/runtime/cuda/device.cuh says what each function is for.
#pragma once

#include <cstddef>
#include <cstdint>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __align__(bytes) __attribute__((aligned(bytes)))
// The second bound counts blocks, which AMD's compiler has no use for: it chooses the registers by the
// block's threads and shared memory.
#define __launch_bounds__(...) __attribute__((amdgpu_flat_work_group_size(1, vendor::first_of(__VA_ARGS__))))

#define DEVICE __device__ inline __attribute__((always_inline))
#define ANYWHERE __host__ DEVICE
// A call would need a stack, and AMD's cards keep that in slow memory.
#define DEVICE_NOINLINE DEVICE

// These have no storage. Reading `x` calls the function.
#define GRID_INDEX(name, value)                                                                              \
    struct name##Type {                                                                                      \
        __declspec(property(get = read)) unsigned x;                                                         \
        static DEVICE unsigned read() { return value; }                                                      \
    };                                                                                                       \
    extern const __device__ __attribute__((weak)) name##Type name;
GRID_INDEX(threadIdx, __builtin_amdgcn_workitem_id_x())
GRID_INDEX(blockIdx, __builtin_amdgcn_workgroup_id_x())
GRID_INDEX(blockDim, __builtin_amdgcn_workgroup_size_x())
GRID_INDEX(gridDim, __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x())

namespace vendor
{

// RDNA runs 32 threads in step. Vega runs 64, and there each half of such a wave is a warp.
constexpr int warp_size = 32;

constexpr size_t shared_bytes_max = 64 * 1024;

constexpr unsigned first_of(unsigned first, unsigned = 0)
{
    return first;
}

DEVICE void sync_warp()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

} // namespace vendor

#include "gpu/runtime/portable.cuh"

// The barrier instruction alone does not wait for memory.
DEVICE void __syncthreads()
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

DEVICE void __threadfence()
{
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
}

// Like CUDA's, these are atomic across the card, and order no other access.
#define AMD_ATOMIC(name, builtin)                                                                            \
    template <class T>                                                                                       \
    DEVICE T name(T *at, std::common_type_t<T> value)                                                        \
    {                                                                                                        \
        return builtin(at, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);                               \
    }
AMD_ATOMIC(atomicAdd, __hip_atomic_fetch_add)
AMD_ATOMIC(atomicSub, __hip_atomic_fetch_sub)
AMD_ATOMIC(atomicOr, __hip_atomic_fetch_or)
AMD_ATOMIC(atomicAnd, __hip_atomic_fetch_and)
AMD_ATOMIC(atomicXor, __hip_atomic_fetch_xor)
AMD_ATOMIC(atomicMin, __hip_atomic_fetch_min)
AMD_ATOMIC(atomicMax, __hip_atomic_fetch_max)
AMD_ATOMIC(atomicExch, __hip_atomic_exchange)

template <class T>
DEVICE T atomicCAS(T *at, std::common_type_t<T> expected, std::common_type_t<T> value)
{
    __hip_atomic_compare_exchange_strong(at, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                         __HIP_MEMORY_SCOPE_AGENT);
    return expected;
}

// The first barrier keeps a thread that is still reading the last call's result from seeing it cleared.
DEVICE int __syncthreads_or(int vote)
{
    __shared__ uint32_t any;
    __syncthreads();
    if (threadIdx.x == 0)
        any = 0;
    __syncthreads();
    if (vote)
        atomicOr(&any, 1);
    __syncthreads();
    return any;
}

namespace vendor
{

constexpr int blocks_at_once(int wanted, int, size_t = 0)
{
    return wanted;
}

// OpenCL cannot size this memory at the launch, so every block gets the most that a launch may ask for.
template <size_t Bytes>
DEVICE void *reserved_shared_memory()
{
    __shared__ uint4 memory[(Bytes + sizeof(uint4) - 1) / sizeof(uint4)];
    return memory;
}

template <size_t LeastBytes, size_t MostBytes>
DEVICE void *dynamic_shared_memory()
{
    return reserved_shared_memory<min(MostBytes, shared_bytes_max)>();
}

// The place in its wave of the first lane of the caller's warp.
DEVICE int warp_start()
{
    return threadIdx.x & (__AMDGCN_WAVEFRONT_SIZE__ - warp_size);
}

DEVICE uint32_t from_lane(uint32_t value, int source, int width = warp_size)
{
    int place = warp_start() | (lane() & -width) | (source & (width - 1));
    return __builtin_amdgcn_ds_bpermute(place * sizeof value, value);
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
#if __AMDGCN_WAVEFRONT_SIZE__ == 32
    return __builtin_amdgcn_ballot_w32(vote);
#else
    return uint32_t(__builtin_amdgcn_ballot_w64(vote) >> warp_start());
#endif
}

// Two 32-bit funnel shifts take half the time of the 64-bit shifts that the compiler would choose.
ANYWHERE uint64_t rotate_left(uint64_t word, int count)
{
#ifndef __HIP_DEVICE_COMPILE__
    return __builtin_rotateleft64(word, count);
#else
    uint32_t low = count > 32 ? word >> 32 : word, high = count > 32 ? word : word >> 32;
    int shift = (64 - count) % 32;
    return from_halves(funnel_right(high, low, shift), funnel_right(low, high, shift));
#endif
}

} // namespace vendor
