// What kernels use of an NVIDIA GPU: the warp, intrinsics and inline PTX. Whatever is added here needs a twin
// in gpu/runtime/portable.cuh, or else one in each of the other back ends.
#pragma once

#include <cstdint>

#include <cuda_runtime.h>

#define DEVICE __device__ __forceinline__
#define ANYWHERE __host__ __device__ __forceinline__
#define DEVICE_NOINLINE __device__ __noinline__

namespace vendor
{

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xffffffff;

// For a kernel's second launch bound: as many of the `wanted` blocks as a multiprocessor has the threads and
// the shared memory for. A higher bound would take registers away for blocks that can never be resident.
__host__ __device__ constexpr int blocks_at_once(int wanted, int threads, size_t shared_bytes = 0)
{
#if __CUDA_ARCH__ < 750
    constexpr int thread_room = 2048, shared_kib = 96, reserved_bytes = 0;
#elif __CUDA_ARCH__ == 750
    constexpr int thread_room = 1024, shared_kib = 64, reserved_bytes = 0;
#elif __CUDA_ARCH__ == 800
    constexpr int thread_room = 2048, shared_kib = 164, reserved_bytes = 1024;
#elif __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
    constexpr int thread_room = 2048, shared_kib = 228, reserved_bytes = 1024;
#else
    constexpr int thread_room = 1536, shared_kib = 100, reserved_bytes = 1024;
#endif
    int blocks = thread_room / threads;
    while (blocks > 1 && blocks * (shared_bytes + reserved_bytes) > shared_kib * 1024)
        blocks--;
    return wanted < blocks ? wanted : blocks;
}

// The shared memory that the launch asked for, which is from `LeastBytes` to `MostBytes`.
template <size_t LeastBytes, size_t MostBytes>
DEVICE void *dynamic_shared_memory()
{
    extern __shared__ uint4 shared_memory[];
    return shared_memory;
}

DEVICE int lane()
{
    return threadIdx.x % warp_size;
}

// The value that lane `source` of the caller's group of `width` lanes holds. The whole warp calls these.
DEVICE uint32_t from_lane(uint32_t value, int source, int width = warp_size)
{
    return __shfl_sync(whole_warp, value, source, width);
}

DEVICE uint32_t from_lane_xor(uint32_t value, int distance)
{
    return __shfl_xor_sync(whole_warp, value, distance);
}

DEVICE uint32_t from_lane_below(uint32_t value, int distance)
{
    return __shfl_up_sync(whole_warp, value, distance);
}

// A bit for each lane of the warp whose `vote` is true, lane 0's lowest.
DEVICE uint32_t ballot(bool vote)
{
    return __ballot_sync(whole_warp, vote);
}

// A barrier for the warp, which also orders its lanes' reads and writes of memory.
DEVICE void sync_warp()
{
    __syncwarp();
}

DEVICE int popcount(uint32_t word)
{
    return __popc(word);
}

// The upper 32 bits of the product.
DEVICE uint32_t multiply_high(uint32_t a, uint32_t b)
{
    return __umulhi(a, b);
}

DEVICE uint32_t reverse_bits(uint32_t word)
{
    return __brev(word);
}

// Each of the selector's four lowest hex digits, from 0 to 7, picks a byte of high:low.
DEVICE uint32_t permute_bytes(uint32_t low, uint32_t high, uint32_t selector)
{
    return __byte_perm(low, high, selector);
}

// A read of global memory that nothing writes while this kernel runs.
template <class T>
DEVICE T read_only(const T *global)
{
    return __ldg(global);
}

// Whether `start_copy` returns before its bytes have come. Before Ampere it waits for them.
#if __CUDA_ARCH__ >= 800
constexpr bool copies_in_background = true;
#else
constexpr bool copies_in_background = false;
#endif

// Starts a copy from global to shared memory that needs no register.
DEVICE void start_copy(uint4 *shared, const uint4 *global)
{
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(uint32_t(__cvta_generic_to_shared(shared))),
        "l"(global));
#else
    *shared = *global;
#endif
}

// Waits for the calling thread's copies only.
DEVICE void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

// The whole warp calls these three. The first starts to copy `Parts` from shared to global memory. From
// Hopper on an engine does that, on less power than the lanes would take.
template <int Parts>
DEVICE void start_warp_store(uint4 *global, const uint4 *shared)
{
#if __CUDA_ARCH__ >= 900
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncwarp();
    if (lane() == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                     "cp.async.bulk.commit_group;" ::"l"(global),
                     "r"(uint32_t(__cvta_generic_to_shared(shared))), "n"(Parts * sizeof(uint4))
                     : "memory");
#else
    __syncwarp();
#pragma unroll
    for (int first = 0; first < Parts; first += warp_size)
        global[first + lane()] = shared[first + lane()];
#endif
}

// Waits until the shared memory may be written again.
DEVICE void release_warp_stores()
{
#if __CUDA_ARCH__ >= 900
    if (lane() == 0)
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
#endif
    __syncwarp();
}

// Waits until the global memory may be read, too.
DEVICE void finish_warp_stores()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.wait_group 0; fence.proxy.async;" ::: "memory");
#endif
    __syncwarp();
}

DEVICE uint64_t from_halves(uint32_t low, uint32_t high)
{
    uint64_t whole;
    asm("mov.b64 %0, {%1, %2};" : "=l"(whole) : "r"(low), "r"(high));
    return whole;
}

// Bits `shift` to `shift` + 31 of high:low.
DEVICE uint32_t funnel_right(uint32_t low, uint32_t high, int shift)
{
    return __funnelshift_r(low, high, shift);
}

// As two funnel shifts, which the compiler does not always find for itself.
ANYWHERE uint64_t rotate_left(uint64_t word, int count)
{
#ifndef __CUDA_ARCH__
    return word << count | word >> (64 - count);
#else
    uint32_t low = count > 32 ? word >> 32 : word, high = count > 32 ? word : word >> 32;
    int shift = (64 - count) % 32;
    return from_halves(funnel_right(high, low, shift), funnel_right(low, high, shift));
#endif
}

// Additions, shifts and logic all queue for one pipe, while the multiplier's stands idle beside it. This
// sends an addition there, as a product with a factor that the compiler cannot see through. GTX 10 has no
// such pipe.
[[maybe_unused]] static __constant__ uint32_t opaque_one = 1;

ANYWHERE uint32_t add_by_multiplier(uint32_t a, uint32_t b)
{
#if __CUDA_ARCH__ >= 700
    asm("mad.lo.u32 %0, %1, %2, %0;" : "+r"(b) : "r"(a), "r"(opaque_one));
    return b;
#else
    return a + b;
#endif
}

// A read that will not come again, and so should displace nothing in the caches.
DEVICE uint4 read_once(const uint4 *global)
{
    return __ldcs(global);
}

// The same for a write.
DEVICE void write_once(uint4 *global, uint4 value)
{
    __stcs(global, value);
}

// Starts to bring a line of 128 bytes into the cache that the multiprocessors share.
DEVICE void prefetch(const void *global)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(global));
}

} // namespace vendor
