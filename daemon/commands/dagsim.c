// `adit dagsim`: Ethash's rate over DAGs of growing size.
#include <errno.h>
#include <math.h>
#include <string.h>

#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/system/log.h"
#include "gpu/dag_trial.h"
#include "gpu/pow/ethash.h"

enum {
    FIRST_MIB = 128,
    USUAL_SIZES = 48,
    SIZES_MAX = 1024,
    CHUNKS_MAX = 4096,
    GRAIN_MIB = 2,       // the driver rounds each allocation up to this
    UNCACHED_MIB = 1024, // a smaller DAG lies partly in the card's cache, and no real one is smaller
    BYTES_A_HASH = 64 * ETHASH_PAGE_BYTES,
    BAR_WIDTH = 40,
};

static const double fall_below = 0.9;

struct series {
    size_t count;
    uint64_t mib[SIZES_MAX];
    double rates[SIZES_MAX];
};

// The last grain is left for the table of chunks.
static uint64_t largest_dag_mib(size_t room, uint64_t chunk_mib)
{
    uint64_t mib = room / MIB - LESSER(room / MIB, (size_t)GRAIN_MIB);
    uint64_t padded_chunk = (chunk_mib + GRAIN_MIB - 1) / GRAIN_MIB * GRAIN_MIB;
    return chunk_mib ? mib - mib / padded_chunk * (padded_chunk - chunk_mib) : mib;
}

// Returns an exit status. Without --step, the sizes between the first and the last are round numbers.
static int plan_sizes(const struct config *config, size_t room, struct series *series, struct error *error)
{
    uint64_t chunk = config->dagsim.chunk_mib, largest = largest_dag_mib(room, chunk);
    uint64_t from = config->dagsim.from_mib, to = config->dagsim.to_mib, step = config->dagsim.step_mib;
    from = from ? from : to ? LESSER(to, (uint64_t)FIRST_MIB) : FIRST_MIB;
    if (GREATER(from, to) > largest) {
        fail(error, "found room for %ju MiB; a DAG of %ju MiB was asked for: lower %s", (uintmax_t)largest,
             (uintmax_t)GREATER(from, to), to ? "--to" : "--from");
        return EXIT_DEVICE;
    }
    to = to ? to : GREATER(from, largest / FIRST_MIB * FIRST_MIB);
    uint64_t round_step = FIRST_MIB;
    while ((to - from) / round_step > USUAL_SIZES)
        round_step *= 2;
    if (step && (to - from + step - 1) / step >= SIZES_MAX) {
        fail(error, "--step: that makes more than %d sizes; give a larger step", SIZES_MAX);
        return EXIT_USAGE;
    }
    if (chunk && to > chunk * CHUNKS_MAX) {
        fail(error, "--chunk: that makes more than %d chunks; give a larger one, or a lower --to",
             CHUNKS_MAX);
        return EXIT_USAGE;
    }
    for (uint64_t mib = from; mib < to; mib = step ? mib + step : (mib / round_step + 1) * round_step)
        series->mib[series->count++] = mib;
    series->mib[series->count++] = to;
    return EXIT_DONE;
}

static bool measure_all(const struct solver_setup *setup, uint64_t chunk_mib, struct series *series,
                        struct error *error)
{
    bool measured = true;
    for (size_t i = 0; measured && i < series->count; i++) {
        char line[64];
        uint64_t mib = series->mib[i];
        snprintf(line, sizeof line, "measuring %ju MiB, %zu of %zu", (uintmax_t)mib, i + 1, series->count);
        log_progress(line);
        measured = dag_trial->measure(setup, mib, chunk_mib ? LESSER(chunk_mib, mib) : mib, &series->rates[i],
                                      error);
    }
    log_progress("");
    log_flush(0.2);
    return measured;
}

// The first row well below the best before it, or `count`.
static size_t find_fall(const struct series *series)
{
    double best = 0;
    size_t row = 0;
    for (; row < series->count && series->rates[row] >= fall_below * best; row++)
        if (series->mib[row] >= UNCACHED_MIB)
            best = fmax(best, series->rates[row]);
    return row;
}

static void print_table(const struct series *series)
{
    size_t fall = find_fall(series);
    double best = 0;
    for (size_t row = 0; row < series->count; row++)
        best = fmax(best, series->rates[row]);
    printf("%8s %8s %8s\n", "DAG MiB", "GB/s", "MH/s");
    for (size_t row = 0; row < series->count; row++) {
        double rate = series->rates[row];
        printf("%8ju %8.1f %8.2f  ", (uintmax_t)series->mib[row], rate * BYTES_A_HASH / 1e9, rate / 1e6);
        for (long length = lround(BAR_WIDTH * rate / best); length > 0; length--)
            putchar('#');
        puts(row == fall ? "  <- falls" : "");
    }
    if (fall < series->count)
        printf("The rate falls at %ju MiB.\n", (uintmax_t)series->mib[fall]);
    else if (series->count > 1 && series->mib[series->count - 2] >= UNCACHED_MIB)
        printf("The rate holds up to %ju MiB.\n", (uintmax_t)series->mib[series->count - 1]);
}

static void print_last_epoch(const struct algo *algo, size_t room)
{
    unsigned fitting = 0;
    while (fitting < ETHASH_EPOCHS &&
           algo->gpu_bytes(&(struct puzzle){.algo = algo, .epoch = fitting}) <= room)
        fitting++;
    if (fitting)
        printf("%s fits up to epoch %u%s, which ends with block %u.\n", algo->title, fitting - 1,
               fitting == ETHASH_EPOCHS ? " (the last that adit accepts)" : "",
               fitting * ethash_rules_of(algo)->epoch_blocks - 1);
    else
        printf("%s fits at no epoch.\n", algo->title);
}

// adit never leaves the C locale, so the decimal mark is a point.
static bool write_csv(const char *path, const struct series *series, struct error *error)
{
    FILE *file = fopen(path, "we");
    if (file) {
        fputs("dag_mib,bandwidth_gb_s,hashrate_mh_s\n", file);
        for (size_t row = 0; row < series->count; row++)
            fprintf(file, "%ju,%.1f,%.2f\n", (uintmax_t)series->mib[row],
                    series->rates[row] * BYTES_A_HASH / 1e9, series->rates[row] / 1e6);
        bool written = !ferror(file);
        if (fclose(file) == 0 && written)
            return true;
    }
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}

static int simulate(const struct config *config, const struct device *gpu, struct error *error)
{
    struct solver_setup setup = {
        .algo = algo_find("ethash"), .device = gpu, .memory_limit = config->max_memory_mib * MIB};
    struct series series = {0};
    size_t room;
    if (!dag_trial->room(&setup, &room, error))
        return EXIT_DEVICE;
    int status = plan_sizes(config, room, &series, error);
    if (status != EXIT_DONE)
        return status;
    printf("%s: %s, with room for %zu MiB\n", device_title(gpu).text, gpu->name, room / MIB);
    if (!measure_all(&setup, config->dagsim.chunk_mib, &series, error))
        return EXIT_DEVICE;
    print_table(&series);
    print_last_epoch(setup.algo, room);
    print_last_epoch(algo_find("etchash"), room);
    return !*config->dagsim.csv || write_csv(config->dagsim.csv, &series, error) ? EXIT_DONE : EXIT_FAILED;
}

int command_dagsim(const struct config *config)
{
    if (config->device_count && config->devices[0].kind == CHOICE_CPU) {
        log_error("--devices: `adit dagsim` measures a GPU, not the CPU");
        return EXIT_USAGE;
    }
    struct device_list list;
    struct error error;
    int status = devices_choose(config, NULL, &list, &error);
    if (status == EXIT_DONE) {
        // It has one card and nothing to recover, so it opens the card in this process.
        struct device gpu = list.devices[0];
        status = gpu_open(&gpu, &error) == GPU_PRESENT ? EXIT_DONE : EXIT_DEVICE;
        memcpy(gpu.label, list.devices[0].label, sizeof gpu.label);
        if (status == EXIT_DONE)
            status = simulate(config, &gpu, &error);
    }
    if (status != EXIT_DONE)
        log_error("%s", error.text);
    return status;
}
