// GPUs that hang, fail and lie on request.
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "gpu/base/clock.h"
#include "tests/standins/standins.h"

enum { SEARCH_MILLISECONDS = 2, SLOW_MILLISECONDS = 500, SLOW_DISK_MILLISECONDS = 2000 };
enum { SHARED_BYTES = 96 * 1024 };

#define UUID_FORMAT "GPU-%08x-0000-0000-0000-000000000000"

struct fake {
    struct solver solver;
    struct device core; // the one that the host solver runs on
    struct solver *host;
    const struct algo *algo;
    int ordinal;
    bool built_before_rot;
    struct search queue[SOLVER_DEPTH_MAX];
    bool followed_another[SOLVER_DEPTH_MAX];
    unsigned queued, collected, fruitful;
    uint32_t words[(HITS_MAX + 1) * CANDIDATE_WORDS_MAX];
};

// A fault spoils every card of the process at once, as CUDA's does.
static atomic_bool driver_is_broken;

struct card_path {
    char text[PATH_MAX];
};

static struct card_path path_of(int card, const char *suffix)
{
    struct card_path path;
    const char *folder = getenv("ADIT_STANDIN_GPUS");
    snprintf(path.text, sizeof path.text, "%s/%d%s", folder ? folder : "/nonexistent", card, suffix);
    return path;
}

static bool exists(int card)
{
    return access(path_of(card, "").text, F_OK) == 0;
}

static void write_file(struct card_path path, const char *text)
{
    FILE *file = must(fopen(path.text, "we"));
    fputs(text, file);
    fclose(file);
}

static bool behaves(int card, const char *behaviour)
{
    char word[16] = "", how_often[16] = "";
    FILE *file = fopen(path_of(card, "").text, "re");
    if (!file)
        return false;
    bool matches = fscanf(file, "%15s %15s", word, how_often) > 0 && strcmp(word, behaviour) == 0;
    fclose(file);
    if (matches && strcmp(how_often, "once") == 0)
        write_file(path_of(card, ""), "good");
    return matches;
}

static void block_for_ever(void)
{
    for (;;)
        pause();
}

// This takes the place of the C library's.
int fsync(int fd)
{
    if (access(path_of(0, ".slow-disk").text, F_OK) == 0)
        uv_sleep(SLOW_DISK_MILLISECONDS);
    return fdatasync(fd);
}

const char gpu_environment[] = "ADIT_STANDIN_GPUS= ADIT_SYSTEM_ROOT=";

static bool is_wanted(const struct device *gpu, int card, int place)
{
    char uuid[sizeof gpu->uuid];
    snprintf(uuid, sizeof uuid, UUID_FORMAT, card);
    return *gpu->uuid ? strcmp(gpu->uuid, uuid) == 0 : gpu->ordinal == place;
}

static void read_model(struct device *gpu, int card)
{
    char line[128], *name = line;
    FILE *file = fopen(path_of(card, ".model").text, "re");
    if (!file)
        return;
    if (fgets(line, sizeof line, file))
        gpu->memory_bytes = strtoul(line, &name, 10) * MIB;
    if (name != line)
        snprintf(gpu->name, sizeof gpu->name, "%.*s", (int)strcspn(name + 1, "\n"), name + 1);
    fclose(file);
}

enum gpu_presence gpu_open(struct device *gpu, struct error *error)
{
    int card = 0;
    for (int place = 0; card < DEVICES_MAX && !(exists(card) && is_wanted(gpu, card, place++));)
        card++;
    if (card == DEVICES_MAX || gpu->vendor != VENDOR_NVIDIA) {
        fail(error, "found no stand-in GPU; one is needed: set ADIT_STANDIN_GPUS");
        return GPU_ABSENT;
    }
    if (behaves(card, "mute"))
        block_for_ever();
    if (behaves(card, "broken")) {
        fail(error, "CUDA error 999: unknown error");
        return GPU_BROKEN;
    }
    *gpu = (struct device){
        .is_gpu = true, .ordinal = card, .name = "Stand-in", .chip = "sm_86", .capability = 86};
    gpu->memory_bytes = (size_t)(behaves(card, "small") ? 512 : 8192) * MIB;
    read_model(gpu, card);
    gpu->shared_bytes = SHARED_BYTES;
    snprintf(gpu->pci, sizeof gpu->pci, "0000:%02x:00.0", (uint8_t)card);
    snprintf(gpu->uuid, sizeof gpu->uuid, UUID_FORMAT, card);
    if (!behaves(card, "ancient"))
        return GPU_PRESENT;
    fail_as(error, ERROR_UNSUPPORTED, "found a card that is too old for its driver");
    return GPU_BROKEN;
}

static bool fault(struct error *error, const char *text)
{
    driver_is_broken = true;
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
    if (behaves(gpu->ordinal, "corrupt")) {
        fail_as(error, ERROR_WRONG_RESULT, "found item 0 of the DAG wrong");
        return NULL;
    }
    if (!solver_check_memory(setup, needed, gpu->memory_bytes, error))
        return NULL;
    struct fake *self = must(calloc(1, sizeof *self));
    struct solver_setup host_setup = *setup;
    self->core = (struct device){.threads = 1};
    host_setup.device = &self->core;
    self->host = must(solver_create(&host_setup, error));
    self->solver =
        (struct solver){.depth = SOLVER_DEPTH_MAX, .batch = self->host->batch, .memory_bytes = needed};
    self->solver.overlaps = behaves(gpu->ordinal, "smear");
    self->algo = setup->algo;
    self->ordinal = gpu->ordinal;
    self->built_before_rot = !behaves(gpu->ordinal, "rot");
    return &self->solver;
}

static struct solver *create_wide(const struct solver_setup *setup, struct error *error)
{
    if (behaves(setup->device->ordinal, "greedy") && setup->shared_limit &&
        setup->shared_limit < SHARED_BYTES) {
        fail_as(error, ERROR_NO_ROOM, "found %zu KiB of shared memory allowed", setup->shared_limit / 1024);
        return NULL;
    }
    return create(setup, (size_t)2048 * MIB, error);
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
    if (self->queued == self->collected + SOLVER_DEPTH_MAX)
        return fail(error, "more searches were queued than the solver's depth");
    self->followed_another[self->queued % SOLVER_DEPTH_MAX] = self->queued > self->collected;
    self->queue[self->queued++ % SOLVER_DEPTH_MAX] = *search;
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
        (self->solver.overlaps && self->followed_another[(self->collected - 1) % SOLVER_DEPTH_MAX]))
        for (size_t i = 0; i < candidates->count; i++)
            self->words[i * size] ^= 1;
    if (behaves(self->ordinal, "blind"))
        candidates->count = 0;
}

// A solver process blocks SIGTERM, so the signal stays pending.
static void hold_until_terminated(int card)
{
    write_file(path_of(card, ".held"), "");
    for (sigset_t pending; sigpending(&pending) == 0 && !sigismember(&pending, SIGTERM);)
        uv_sleep(SEARCH_MILLISECONDS);
}

static bool collect(struct solver *solver, struct candidates *candidates, struct error *error)
{
    struct fake *self = (struct fake *)solver;
    double began = clock_now();
    uv_sleep(behaves(self->ordinal, "slow") ? SLOW_MILLISECONDS : SEARCH_MILLISECONDS);
    if (behaves(self->ordinal, "hang"))
        block_for_ever();
    if (behaves(self->ordinal, "hold"))
        hold_until_terminated(self->ordinal);
    if (behaves(self->ordinal, "babble") && write(STDIN_FILENO, "babble", strlen("babble")) > 0)
        block_for_ever();
    if (driver_is_broken || !exists(self->ordinal) || behaves(self->ordinal, "fail") ||
        (self->fruitful >= 2 && behaves(self->ordinal, "brittle")))
        return fault(error, "CUDA error 700: an illegal memory access was encountered");
    if (!self->host->ops->queue(self->host, &self->queue[self->collected++ % SOLVER_DEPTH_MAX], error) ||
        !self->host->ops->collect(self->host, candidates, error))
        return false;
    self->fruitful += candidates->count > 0;
    candidates->began = began;
    candidates->ended = clock_now();
    falsify(self, candidates);
    return true;
}

static void destroy(struct solver *solver)
{
    struct fake *self = (struct fake *)solver;
    self->host->ops->destroy(self->host);
    free(self);
}

const struct solver_ops fake_gpu_wide = {create_wide, queue, collect, destroy, NULL};
const struct solver_ops fake_gpu_lean = {create_lean, queue, collect, destroy, NULL};
