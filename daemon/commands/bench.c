// `adit bench`: measures the hashrate, by running the workers of `mine` on a fixed job without a pool.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/workers/benchmark.h"
#include "daemon/workers/supervisor.h"

enum { DEFAULT_SECONDS = 10, COINBASE_SIZE = 4 };

// NVML's power is a mean over about this long, so earlier readings include the idle card.
static const double power_warm_up_seconds = 1.5;

struct bench {
    struct supervisor *supervisor;
    double watts_sum;
    unsigned watts_count;
};

struct figures {
    char devices[1024], layouts[256];
    double seconds, rate;
    uint64_t nonces, solutions, invalid;
    size_t memory_bytes;
};

// The target is set so that about one hash a second meets it, which gives the CPU some results to check. More
// would measure the CPU, since checking one Ethash result takes as long as a GPU's whole search.
static struct job *fixed_job(const struct config *config, const struct device_list *list)
{
    const struct algo *algo = config->stratum.algo;
    struct job *job = job_create(algo);
    job->target = target_from_work(devices_rough_rate(list, algo));
    job->puzzle.epoch = (unsigned)config->epoch;
    if (config->has_height)
        puzzle_set_height(&job->puzzle, config->height, &(struct error){0}); // the config has checked it
    if (*config->stratum.personal)
        memcpy(job->puzzle.personal, config->stratum.personal, sizeof job->puzzle.personal);
    if (algo->protocol == PROTOCOL_BITCOIN) // a GPU uses up the header's 32-bit nonce within a second
        job->coinbase = (struct coinbase){.bytes = must(calloc(1, COINBASE_SIZE)),
                                          .size = COINBASE_SIZE,
                                          .extranonce2_size = COINBASE_SIZE};
    return job;
}

static void add_slot(struct figures *sum, const struct device_slot *slot)
{
    const struct worker_stats *stats = &slot->stats;
    if (!stats->solvers || stats->state > WORKER_MINING)
        return;
    text_append(sum->devices, sizeof sum->devices, "%s%s", *sum->devices ? " + " : "", slot->device->name);
    if (!is_one_of(stats->layout, sum->layouts))
        text_append(sum->layouts, sizeof sum->layouts, "%s%s", *sum->layouts ? " " : "", stats->layout);
    sum->seconds = GREATER(sum->seconds, stats->seconds);
    sum->nonces += stats->nonces;
    sum->solutions += stats->solutions;
    sum->invalid += stats->invalid;
    sum->memory_bytes = GREATER(sum->memory_bytes, stats->memory_bytes);
    if (stats->seconds > 0)
        sum->rate +=
            (double)(algo_is_hash_search(stats->algo) ? stats->nonces : stats->solutions) / stats->seconds;
}

static struct figures add_up(const struct device_slot *slots, size_t count)
{
    struct figures sum = {0};
    for (size_t i = 0; i < count; i++)
        add_slot(&sum, &slots[i]);
    return sum;
}

static void on_tick(void *context)
{
    struct bench *bench = context;
    struct figures sum = add_up(bench->supervisor->slots, bench->supervisor->count);
    double watts = supervisor_watts(bench->supervisor);
    if (sum.seconds > power_warm_up_seconds && !isnan(watts)) {
        bench->watts_sum += watts;
        bench->watts_count++;
    }
    char line[128] = "preparing";
    if (sum.seconds > 0)
        snprintf(line, sizeof line, "%.1f s, %ju nonces, %s", sum.seconds, (uintmax_t)sum.nonces,
                 rate_text(bench->supervisor->config->stratum.algo, sum.rate).text);
    log_progress(line);
}

static void print_object(const struct algo *algo, const struct figures *sum, double watts)
{
    json_t *object =
        json_pack("{s:s,s:s,s:s,s:f,s:I,s:I,s:I,s:f,s:I}", "algo", algo->name, "device", sum->devices,
                  "layout", sum->layouts, "seconds", sum->seconds, "nonces", (json_int_t)sum->nonces,
                  "solutions", (json_int_t)sum->solutions, "invalid", (json_int_t)sum->invalid, "rate",
                  sum->rate, "memory_mib", (json_int_t)((sum->memory_bytes + MIB - 1) / MIB));
    if (!isnan(watts))
        json_object_set_new(object, "watts", json_real(round(watts * 10) / 10));
    print_json(object);
}

static void print_slot(const struct algo *algo, const struct device_slot *slot)
{
    struct figures own = add_up(slot, 1);
    if (!own.nonces)
        return;
    printf("%s: %s, layout %s, %zu MiB\n  %s: %ju nonces in %.2f s", slot->device->label, own.devices,
           own.layouts, (own.memory_bytes + MIB - 1) / MIB, rate_text(algo, own.rate).text,
           (uintmax_t)own.nonces, own.seconds);
    if (algo_is_hash_search(algo))
        printf(", %ju hits", (uintmax_t)own.solutions);
    else
        printf(", %.2f ms and %.3f solutions a nonce", 1e3 * own.seconds / (double)own.nonces,
               (double)own.solutions / (double)own.nonces);
    printf(", %ju invalid\n", (uintmax_t)own.invalid);
}

static int print_result(const struct config *config, const struct bench *bench)
{
    const struct algo *algo = config->stratum.algo;
    struct figures sum = add_up(bench->supervisor->slots, bench->supervisor->count);
    double watts = bench->watts_count ? bench->watts_sum / bench->watts_count : NAN;
    if (config->json) {
        print_object(algo, &sum, watts);
    } else {
        for (size_t i = 0; i < bench->supervisor->count; i++)
            print_slot(algo, &bench->supervisor->slots[i]);
        printf(isnan(watts) ? "%s: %s\n" : "%s: %s at %.0f W\n", algo->title, rate_text(algo, sum.rate).text,
               watts);
    }
    return sum.invalid ? EXIT_FAILED : EXIT_DONE;
}

// Returns an exit status. A card that cannot run the algorithm at all is no failure while another can.
static int explain_missing_figures(const struct supervisor *supervisor)
{
    size_t without_figure = 0;
    int status = EXIT_DONE;
    for (const struct device_slot *slot = supervisor->slots; slot < supervisor->slots + supervisor->count;
         slot++)
        if (slot->stats.state > WORKER_MINING) {
            log_error("%s has no figure: %s", device_title(slot->device).text, slot->stats.reason);
            without_figure++;
            status = slot->stats.state == WORKER_UNUSABLE ? status : EXIT_FAILED;
        }
    return without_figure == supervisor->count ? EXIT_DEVICE : status;
}

int command_bench(const struct config *config)
{
    struct device_list list;
    struct error error;
    int status = devices_choose(config, config->stratum.algo, &list, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        return status;
    }
    struct bench bench = {0};
    bench.supervisor = supervisor_start(&(struct supervisor_plan){
        .config = config,
        .list = &list,
        .routine = benchmark_routine,
        .seconds = config->nonces    ? 0
                   : config->seconds ? config->seconds
                                     : DEFAULT_SECONDS,
        .nonce_rules = {.from_zero = true, .limit = config->nonces},
        .tick = on_tick,
        .context = &bench,
    });
    struct job *job = fixed_job(config, &list);
    supervisor_post(bench.supervisor, job);
    job_release(job);

    status = supervisor_run(bench.supervisor);
    log_progress("");
    int devices_status = explain_missing_figures(bench.supervisor);
    log_flush(0.2);
    if (status == EXIT_DONE && devices_status != EXIT_DEVICE)
        status = print_result(config, &bench);
    if (status == EXIT_DONE)
        status = devices_status;
    process_set_deadline(status);
    supervisor_destroy(bench.supervisor);
    return status;
}
