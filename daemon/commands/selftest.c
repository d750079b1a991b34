// `adit selftest`: each device solves known inputs with each layout, and must find the whole sets.
#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/solver_process/proxy.h"
#include "daemon/system/log.h"
#include "daemon/workers/solver_setup.h"
#include "gpu/known_answer.h"

// The shared memory that a block may have on RTX 20 and AMD cards, and on GTX 10 cards. Kernels fit
// themselves to it, so a card with more is also tested within each of these.
static const size_t small_shared_kib[] = {64, 48};

struct score {
    unsigned passed, failed, skipped;
    bool faulted; // the rest of this device's tests are left out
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
    struct answer answer;
    struct error error;
    bool prepared = searcher_prepare(searcher, &search.puzzle, &error);
    bool answered = prepared && known_answer_test(searcher, &answer, &error);
    searcher->setup.algo = algo; // for print_result; searcher_prepare does not set it if nothing fits
    searcher_drop_solver(searcher);
    if (!prepared && (error.kind == ERROR_NO_ROOM || error.kind == ERROR_UNSUPPORTED)) {
        print_result(&searcher->setup, "skipped", error.text);
        score->skipped++;
        return false;
    }
    bool passed = answered && answer.is_whole;
    print_result(&searcher->setup, passed ? "ok" : "FAILED", answered ? answer.text : error.text);
    score->passed += passed;
    score->failed += !passed;
    score->faulted = !answered && error.kind == ERROR_DEVICE_LOST;
    return true;
}

// Returns whether any layout fits.
static bool test_layouts(const struct config *config, struct searcher *searcher, const struct algo *algo,
                         struct score *score)
{
    bool on_gpu = searcher->setup.device->is_gpu, any = false;
    struct card_settings card = card_settings_for(config, searcher->setup.device);
    for (const struct solver_kind *kind = NULL;
         !score->faulted && (kind = solver_next_kind(algo, on_gpu, kind));)
        if (!*card.layout || is_one_of(card.layout, kind->layout)) {
            searcher->setup.layout = kind->layout;
            any |= test_layout(searcher, algo, score);
        }
    return any;
}

static void test_device(const struct config *config, const struct device *device, struct score *score)
{
    struct dataset_store *datasets = dataset_store_create();
    struct solver_settings settings = solver_settings_for(config, device);
    struct solver_setup setup = solver_setup_for(&settings, device);
    struct searcher *searcher = searcher_create(&setup, datasets);
    struct proxy *proxy = proxy_attach(searcher, config->gpu_timeout, NULL);
    score->faulted = false;
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        if (config->stratum.algo && config->stratum.algo != algo &&
            !(config->stratum.follows_height && algo->protocol == PROTOCOL_BEAM))
            continue;
        searcher->setup.shared_limit = setup.shared_limit;
        if (!test_layouts(config, searcher, algo, score) || setup.shared_limit)
            continue;
        for (size_t small = 0; small < COUNT_OF(small_shared_kib); small++) {
            searcher->setup.shared_limit = small_shared_kib[small] * 1024;
            if (searcher->setup.shared_limit < device->shared_bytes)
                test_layouts(config, searcher, algo, score);
        }
    }
    proxy_destroy(proxy, searcher);
    searcher_destroy(searcher);
    dataset_store_destroy(datasets);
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
    size_t faulted = 0;
    for (size_t i = 0; i < list.count; i++) {
        test_device(config, &list.devices[i], &score);
        faulted += score.faulted;
    }
    printf("%u passed, %u failed, %u skipped\n", score.passed, score.failed, score.skipped);
    if (faulted == list.count || score.passed + score.failed == 0)
        return EXIT_DEVICE;
    return score.failed ? EXIT_FAILED : EXIT_DONE;
}
