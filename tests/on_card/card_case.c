#include "tests/on_card/card_case.h"

#include <stdlib.h>
#include <uv.h>

static unsigned runtime_launches;

// The linker sends the launches of all built-in kernels here. One that was compiled at run time goes past.
struct dimensions {
    unsigned x, y, z;
};
typedef int launcher(const void *kernel, struct dimensions blocks, struct dimensions threads,
                     void **arguments, size_t shared_bytes, void *stream);
launcher real_launch __asm__("__real_cudaLaunchKernel"), counted_launch __asm__("__wrap_cudaLaunchKernel");

int counted_launch(const void *kernel, struct dimensions blocks, struct dimensions threads, void **arguments,
                   size_t shared_bytes, void *stream)
{
    runtime_launches++;
    return real_launch(kernel, blocks, threads, arguments, shared_bytes, stream);
}

static bool never(void *context)
{
    (void)context;
    return false;
}

static void ignore(void *context, const char *text)
{
    (void)context, (void)text;
}

struct searcher *card_searcher(void)
{
    static struct device card = {.is_gpu = true, .vendor = VENDOR_NVIDIA};
    static struct searcher *searcher;
    if (!searcher) {
        struct error error;
        setenv("CUDA_CACHE_DISABLE", "1", 0); // as in a miner
        ck_assert_msg(gpu_open(&card, &error) == GPU_PRESENT, "%s", error.text);
        searcher = searcher_create(&(struct solver_setup){.device = &card, .cancelled = never, .say = ignore},
                                   dataset_store_create());
    }
    return searcher;
}

void prepare_for(const struct puzzle *puzzle)
{
    struct error error;
    if (searcher_need(card_searcher(), puzzle) != NEED_NOTHING)
        ck_assert_msg(searcher_prepare(card_searcher(), puzzle, &error), "%s", error.text);
}

unsigned hits_of(const struct search *search)
{
    struct check_result checked;
    struct error error;
    runtime_launches = 0;
    ck_assert_msg(searcher_run(card_searcher(), search, NULL, NULL, &checked, &error), "%s", error.text);
    ck_assert_msg(!checked.invalid, "at height %ju: %s", (uintmax_t)search->puzzle.height, checked.flaw);
    return checked.valid;
}

// Every search also launches the kernel that delivers its results.
bool was_interpreted(void)
{
    return runtime_launches > 1;
}

void await_compiled(const struct puzzle *puzzle)
{
    struct search search = {.puzzle = *puzzle, .count = 1};
    do {
        uv_sleep(60); // about what a compilation takes
        hits_of(&search);
    } while (was_interpreted());
}
