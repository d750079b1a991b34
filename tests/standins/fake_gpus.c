// GPUs that hang, fail and lie on request.
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "gpu/base/clock.h"
#include "tests/standins/standins.h"

enum { DEPTH = 2, SEARCH_MILLISECONDS = 2, CRAWL_MILLISECONDS = 500, WIDE_SHARED_BYTES = 96 * 1024 };

struct fake {
    struct solver solver;
    struct device core; // the one that the host solver runs on
    struct solver *host;
    const struct algo *algo;
    int ordinal;
    bool built_before_rot, failed;
    struct search queue[DEPTH];
    bool followed_another[DEPTH];
    unsigned queued, collected, fruitful;
    uint32_t words[(HITS_MAX + 1) * CANDIDATE_WORDS_MAX];
};

static atomic_bool driver_is_broken;

// With NULL for `behaviour`, whether the card exists.
static bool behaves(int ordinal, const char *behaviour)
{
    const char *folder = getenv("ADIT_STANDIN_GPUS");
    char path[PATH_MAX], word[16] = "";
    snprintf(path, sizeof path, "%s/%d", folder ? folder : "", ordinal);
    FILE *file = folder ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool matches = !behaviour || (fscanf(file, "%15s", word) == 1 && strcmp(word, behaviour) == 0);
    fclose(file);
    return matches;
}

static void block_for_ever(void)
{
    for (;;)
        pause();
}

bool gpus_list(struct device gpus[DEVICES_MAX], size_t *count, struct error *error)
{
    for (*count = 0; *count < DEVICES_MAX && behaves((int)*count, NULL); ++*count) {
        int n = (int)*count;
        if (behaves(n, "mute"))
            block_for_ever();
        struct device *gpu = &gpus[n];
        *gpu = (struct device){.is_gpu = true, .ordinal = n, .name = "Stand-in", .capability = 86};
        gpu->memory_bytes = (size_t)(behaves(n, "small") ? 512 : 8192) * MIB;
        gpu->shared_bytes = WIDE_SHARED_BYTES;
        snprintf(gpu->label, sizeof gpu->label, "gpu%d", n);
        snprintf(gpu->pci, sizeof gpu->pci, "0000:%02x:00.0", (uint8_t)n);
        snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-%08x-0000-0000-0000-000000000000", n);
    }
    return *count || fail(error, "found no stand-in GPU; one is needed: set ADIT_STANDIN_GPUS");
}

static bool fault(struct error *error, const char *text)
{
    return fail_as(error, ERROR_DEVICE_LOST, "%s", text);
}

static struct solver *create(const struct solver_setup *setup, size_t needed, struct error *error)
{
    const struct device *gpu = setup->device;
    if (behaves(gpu->ordinal, "stuck"))
        block_for_ever();
    if (behaves(gpu->ordinal, "crash")) {
        fault(error, "CUDA error 719: unspecified launch failure");
        return NULL;
    }
    if (!solver_check_memory(setup, needed, gpu->memory_bytes, error))
        return NULL;
    struct fake *self = must(calloc(1, sizeof *self));
    struct solver_setup host_setup = *setup;
    self->core = (struct device){.threads = 1};
    host_setup.device = &self->core;
    self->host = must(solver_create(&host_setup, error));
    self->solver = (struct solver){.depth = DEPTH, .batch = self->host->batch, .memory_bytes = needed};
    self->solver.overlaps = behaves(gpu->ordinal, "smear");
    self->algo = setup->algo;
    self->ordinal = gpu->ordinal;
    self->built_before_rot = !behaves(gpu->ordinal, "rot");
    return &self->solver;
}

static struct solver *create_wide(const struct solver_setup *setup, struct error *error)
{
    if (!setup->shared_limit || setup->shared_limit >= WIDE_SHARED_BYTES)
        return create(setup, (size_t)2048 * MIB, error);
    fail_as(error, ERROR_NO_ROOM, "found too little shared memory");
    return NULL;
}

static struct solver *create_lean(const struct solver_setup *setup, struct error *error)
{
    const struct algo *algo = setup->algo;
    struct puzzle puzzle = {.algo = algo,
                            .height = setup->period * algo->period_blocks,
                            .epoch = setup->dataset ? setup->dataset->epoch : 0};
    return create(setup, algo->gpu_bytes ? algo->gpu_bytes(&puzzle) : (size_t)1024 * MIB, error);
}

static bool queue(struct solver *solver, const struct search *search, struct error *error)
{
    struct fake *self = (struct fake *)solver;
    if (behaves(self->ordinal, "foreign"))
        return fail_as(error, ERROR_UNSUPPORTED, "found no code for this card in this build");
    if (self->queued == self->collected + DEPTH)
        return fail(error, "more searches were queued than the solver's depth");
    self->followed_another[self->queued % DEPTH] = self->queued > self->collected;
    self->queue[self->queued++ % DEPTH] = *search;
    return true;
}

static void falsify(struct fake *self, struct candidates *candidates)
{
    size_t size = self->algo->candidate_words;
    memcpy(self->words, candidates->words, candidates->count * size * sizeof *self->words);
    candidates->words = self->words;
    if (behaves(self->ordinal, "lie"))
        memset(self->words + candidates->count++ * size, 0xff, size * sizeof *self->words);
    if ((self->built_before_rot && behaves(self->ordinal, "rot")) ||
        (self->solver.overlaps && self->followed_another[(self->collected - 1) % DEPTH]))
        for (size_t i = 0; i < candidates->count; i++)
            self->words[i * size] ^= 1;
    if (behaves(self->ordinal, "blind"))
        candidates->count = 0;
}

static bool collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    struct fake *self = (struct fake *)solver;
    double began = clock_now();
    uv_sleep(behaves(self->ordinal, "crawl") ? CRAWL_MILLISECONDS : SEARCH_MILLISECONDS);
    if (behaves(self->ordinal, "hang"))
        block_for_ever();
    self->failed = driver_is_broken || behaves(self->ordinal, "fail") ||
                   (self->fruitful >= 2 && behaves(self->ordinal, "brittle"));
    if (self->failed)
        return fault(error, "CUDA error 700: an illegal memory access was encountered");
    if (!self->host->ops->queue(self->host, &self->queue[self->collected++ % DEPTH], error) ||
        !self->host->ops->collect(self->host, candidates, error))
        return false;
    self->fruitful += candidates->count > 0;
    if (behaves(self->ordinal, "timed")) {
        candidates->began = began;
        candidates->ended = clock_now();
    }
    falsify(self, candidates);
    return true;
}

// The fault spreads only here, so that the card that caused it is always the first to report.
static void destroy(struct solver *solver)
{
    struct fake *self = (struct fake *)solver;
    if (self->failed)
        driver_is_broken = true;
    self->host->ops->destroy(self->host);
    free(self);
}

const struct solver_ops fake_gpu_wide = {create_wide, queue, collect, destroy, NULL};
const struct solver_ops fake_gpu_lean = {create_lean, queue, collect, destroy, NULL};
