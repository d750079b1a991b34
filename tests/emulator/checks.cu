// That the emulator shows the faults which it is there to show, and that `Card` holds launches to the limits.
#include "gpu/runtime/card.cuh"
#include "tests/kernels/against_host.h"

namespace
{

constexpr uint32_t threads = 128;

enum Barrier { NONE, WARP, BLOCK };

// Each thread takes the number of its partner through shared memory.
__global__ void swap_numbers(uint32_t *out, uint32_t distance, Barrier barrier)
{
    __shared__ uint32_t numbers[threads];
    numbers[threadIdx.x] = threadIdx.x;
    if (barrier == WARP)
        vendor::sync_warp();
    if (barrier == BLOCK)
        __syncthreads();
    out[threadIdx.x] = numbers[threadIdx.x ^ distance] ^ distance;
}

__global__ void write_shared(uint32_t *out, int index)
{
    __shared__ uint32_t words[4096];
    words[index] = 0;
    __syncthreads();
    out[threadIdx.x] = words[threadIdx.x];
}

__global__ void shuffle_in_half_a_warp(uint32_t *out)
{
    if (vendor::lane() < 16)
        out[threadIdx.x] = vendor::from_lane(1, 0);
    __syncthreads();
}

__global__ void note_order(uint32_t *out)
{
    out[1 + atomicAdd(out, 1)] = blockIdx.x * blockDim.x + threadIdx.x;
}

struct Bench {
    device gpu = emulated_card();
    Card card;
    struct error error;
    uint32_t *out;

    explicit Bench(size_t shared_limit = 0)
    {
        solver_setup setup = quiet_setup(algo_find("sha256d"), &gpu);
        setup.shared_limit = shared_limit;
        ck_assert(card.open(setup, 1, &error));
        ck_assert(card.allocate([&](Arena &arena) { out = arena.take<uint32_t>(threads); }, &error));
    }

    std::vector<uint32_t> output()
    {
        std::vector<uint32_t> words(threads);
        card.copy(words.data(), out, threads * sizeof *out);
        ck_assert_msg(card.healthy(&error), "%s", error.text);
        return words;
    }

    void expect_error(error_kind kind, const char *text)
    {
        card.finish();
        ck_assert(!card.healthy(&error));
        ck_assert_int_eq(error.kind, kind);
        ck_assert_msg(strstr(error.text, text), "%s", error.text);
    }
};

bool swaps_rightly(uint32_t distance, Barrier barrier)
{
    Bench bench;
    bench.card.launch(swap_numbers, 1, threads, 0, bench.out, distance, barrier);
    std::vector<uint32_t> words = bench.output();
    for (uint32_t i = 0; i < threads; i++)
        if (words[i] != i)
            return false;
    return true;
}

std::vector<uint32_t> order_with_seed(const char *seed)
{
    setenv("ADIT_EMULATED_SEED", seed, 1);
    Bench bench;
    bench.card.launch(note_order, 2, 40, 0, bench.out);
    return bench.output();
}

} // namespace

START_TEST(a_missing_barrier_gives_a_wrong_result)
{
    ck_assert(swaps_rightly(1, WARP));
    ck_assert(!swaps_rightly(1, NONE));
    ck_assert(swaps_rightly(vendor::warp_size, BLOCK));
    ck_assert(!swaps_rightly(vendor::warp_size, WARP));
}
END_TEST

START_TEST(the_seed_alone_decides_the_order)
{
    ck_assert(order_with_seed("7") == order_with_seed("7"));
    ck_assert(order_with_seed("7") != order_with_seed("8"));
}
END_TEST

START_TEST(shared_memory_does_not_start_as_zeros)
{
    Bench bench;
    bench.card.launch(write_shared, 1, threads, 0, bench.out, 0);
    std::vector<uint32_t> words = bench.output();
    ck_assert(words[0] == 0 && words[1] != 0);
}
END_TEST

START_TEST(a_write_beside_a_shared_array_is_a_fault)
{
#if !__has_feature(address_sanitizer) // which would stop the program at that write
    for (int index : {-1, 4096}) {
        Bench bench;
        bench.card.launch(write_shared, 1, threads, 0, bench.out, index);
        bench.expect_error(ERROR_DEVICE_LOST, "outside a shared variable of 16384 bytes");
    }
#endif
    Bench bench;
    bench.card.launch(write_shared, 1, threads, 0, bench.out, 4095);
    bench.output();
}
END_TEST

START_TEST(a_warp_call_that_lanes_skip_is_a_fault)
{
    Bench bench;
    bench.card.launch(shuffle_in_half_a_warp, 1, threads, 0, bench.out);
    bench.expect_error(ERROR_DEVICE_LOST, "whole warp");
}
END_TEST

START_TEST(static_and_dynamic_shared_memory_count_together)
{
    Bench fits(20 * 1024), too_much(20 * 1024);
    fits.card.launch(write_shared, 1, threads, 4096, fits.out, 0);
    fits.output();
    too_much.card.launch(write_shared, 1, threads, 4097, too_much.out, 0);
    too_much.expect_error(ERROR_UNSUPPORTED, "needs 21 KiB");
}
END_TEST

START_TEST(a_refusal_for_shared_memory_names_its_cure)
{
    Bench limited(13 * 1024), whole;
    limited.card.launch(note_order, 1, 1, 14 * 1024, limited.out);
    limited.expect_error(ERROR_UNSUPPORTED, "found 13 KiB of shared memory allowed; SHA-256d needs 14 KiB a "
                                            "block: raise --max-shared-memory");
    whole.card.launch(note_order, 1, 1, 64 * 1024, whole.out);
    whole.output();
    whole.card.launch(note_order, 1, 1, 65 * 1024, whole.out);
    whole.expect_error(ERROR_UNSUPPORTED,
                       "found 64 KiB of shared memory on this card; SHA-256d needs 65 KiB");
}
END_TEST

START_TEST(launches_that_a_card_would_refuse_are_refused)
{
    setenv("ADIT_EMULATED_THREADS", "64", 1);
    for (auto [blocks, size] : {std::pair(0, 32), {1, 0}, {1, 65}}) {
        Bench bench;
        bench.card.launch(note_order, blocks, size, 0, bench.out);
        bench.expect_error(ERROR_UNSUPPORTED, "1 to 64");
    }
}
END_TEST

SUITE("emulator", a_missing_barrier_gives_a_wrong_result, the_seed_alone_decides_the_order,
      shared_memory_does_not_start_as_zeros, a_write_beside_a_shared_array_is_a_fault,
      a_warp_call_that_lanes_skip_is_a_fault, static_and_dynamic_shared_memory_count_together,
      a_refusal_for_shared_memory_names_its_cure, launches_that_a_card_would_refuse_are_refused)
