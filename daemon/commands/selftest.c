// `adit selftest`: each device solves known inputs with each layout, and must find the whole sets.
#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/known_answers.h"
#include "daemon/system/log.h"

// What RTX 20 cards allow a block.
enum { LEAST_SHARED_BYTES = 64 * 1024 };

struct score {
    unsigned passed, failed, skipped;
    bool faulted; // nothing more can run in this process
};

static void print_result(const struct solver_setup *setup, const char *verdict, const char *account)
{
    char layout[96];
    snprintf(layout, sizeof layout, setup->shared_limit ? "%s, %zu KiB shared" : "%s", setup->layout,
             setup->shared_limit / 1024);
    printf("%-6s %-14s %-22s %s: %s\n", setup->device->label, setup->algo->name, layout, verdict, account);
}

// Returns whether the layout fits the device.
static bool test_layout(struct searcher *searcher, const struct algo *algo, struct score *score)
{
    struct search search = known_search(algo);
    struct error account;
    if (!searcher_prepare(searcher, &search.puzzle, &account)) {
        score->faulted = account.is_gpu_fault;
        print_result(&searcher->setup, score->faulted ? "FAILED" : "skipped", account.text);
        score->failed += score->faulted;
        score->skipped += !score->faulted;
        return false;
    }
    enum answer answer = known_answer_test(searcher, &account);
    print_result(&searcher->setup, answer == ANSWER_WHOLE ? "ok" : "FAILED", account.text);
    score->passed += answer == ANSWER_WHOLE;
    score->failed += answer != ANSWER_WHOLE;
    score->faulted = answer == ANSWER_FAULT && account.is_gpu_fault;
    return true;
}

// Returns whether any layout fits.
static bool test_layouts(const struct config *config, struct searcher *searcher, const struct algo *algo,
                         struct score *score)
{
    bool on_gpu = searcher->setup.device->is_gpu, any = false;
    for (const struct solver_kind *kind = NULL;
         !score->faulted && (kind = solver_next_kind(algo, on_gpu, kind));)
        if (!on_gpu || !*config->layout || is_one_of(config->layout, kind->layout)) {
            searcher->setup.layout = kind->layout;
            any |= test_layout(searcher, algo, score);
        }
    return any;
}

static void test_device(const struct config *config, const struct device *device, struct score *score)
{
    struct caches *caches = caches_create();
    struct searcher *searcher = searcher_create(config, device, caches);
    size_t shared_limit = searcher->setup.shared_limit;
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        if (config->stratum.algo && config->stratum.algo != algo &&
            !(config->stratum.follows_height && algo->protocol == PROTOCOL_BEAM))
            continue;
        searcher->setup.shared_limit = shared_limit;
        if (test_layouts(config, searcher, algo, score) && !shared_limit &&
            device->shared_bytes > LEAST_SHARED_BYTES) {
            searcher->setup.shared_limit = LEAST_SHARED_BYTES;
            test_layouts(config, searcher, algo, score);
        }
    }
    searcher_destroy(searcher);
    caches_destroy(caches);
}

int command_selftest(const struct config *config)
{
    struct device_list list;
    struct error error;
    int status = devices_choose(config, config->stratum.algo, &list, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        return status;
    }
    struct score score = {0};
    for (size_t i = 0; i < list.count; i++)
        test_device(config, &list.devices[i], &score);
    printf("%u passed, %u failed, %u skipped\n", score.passed, score.failed, score.skipped);
    if (score.faulted || score.passed + score.failed == 0)
        return EXIT_DEVICE;
    return score.failed ? EXIT_FAILED : EXIT_DONE;
}
