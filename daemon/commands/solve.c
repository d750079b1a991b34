// `adit solve`: prints every solution of one header and nonce. They are sorted, so that the output is the
// same on any device.
#include <stdlib.h>

#include "daemon/commands/commands.h"
#include "daemon/commands/puzzle_args.h"
#include "daemon/device_selection.h"
#include "daemon/solver_process/proxy.h"
#include "daemon/system/log.h"
#include "daemon/workers/solver_setup.h"
#include "gpu/base/bytes.h"
#include "gpu/search.h"

struct lines {
    char hex[HITS_MAX][HEX_SIZE(SOLUTION_MAX)];
    size_t count;
};

static void add_line(void *context, const struct proof *proof, const struct hash256 *hash)
{
    (void)hash;
    struct lines *lines = context;
    hex_encode(lines->hex[lines->count++], proof->solution, proof->puzzle.algo->solution_size);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(a, b);
}

static int solve(struct searcher *searcher, const struct search *search, struct error *error)
{
    static struct lines lines;
    struct check_result checked;
    if (!searcher_prepare(searcher, &search->puzzle, error) ||
        !searcher_run(searcher, search, add_line, &lines, &checked, error))
        return EXIT_DEVICE;
    qsort(lines.hex, lines.count, sizeof *lines.hex, compare_lines);
    for (size_t i = 0; i < lines.count; i++)
        puts(lines.hex[i]);
    if (checked.invalid)
        fail(error, "%u more results were invalid (%s)", checked.invalid, checked.flaw);
    else if (checked.lost)
        fail(error, "%u more results found no room", checked.lost);
    return checked.invalid || checked.lost ? EXIT_FAILED : EXIT_DONE;
}

static int read_request(const struct config *config, struct puzzle *puzzle, struct device_list *list,
                        struct error *error)
{
    if (algo_is_hash_search(config->stratum.algo)) {
        fail(error, "%s has no solutions to list: `adit verify` gives a nonce's hash",
             config->stratum.algo->title);
        return EXIT_USAGE;
    }
    if (config->device_count > 1) {
        fail(error, "--devices: solve takes one device");
        return EXIT_USAGE;
    }
    if (!puzzle_args_read(config, puzzle, error))
        return EXIT_USAGE;
    int status = devices_choose(config, puzzle->algo, list, error);
    if (status == EXIT_DONE && list->devices[0].is_gpu && puzzle->header_size != puzzle->algo->header_size) {
        fail(error, "--header has %zu bytes, and a GPU takes %zu: use -d cpu", puzzle->header_size,
             puzzle->algo->header_size);
        return EXIT_USAGE;
    }
    return status;
}

int command_solve(const struct config *config)
{
    struct search search = {.count = 1, .target = target_from_work(1)};
    struct device_list list;
    struct error error;
    int status = read_request(config, &search.puzzle, &list, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        return status;
    }
    struct solver_settings settings = solver_settings_for(config, &list.devices[0]);
    struct solver_setup setup = solver_setup_for(&settings, &list.devices[0]);
    struct dataset_store *datasets = dataset_store_create();
    struct searcher *searcher = searcher_create(&setup, datasets);
    struct proxy *proxy = proxy_attach(searcher, config->gpu_timeout, NULL);
    status = solve(searcher, &search, &error);
    if (status != EXIT_DONE)
        log_error("%s: %s", device_title(&list.devices[0]).text, error.text);
    proxy_destroy(proxy, searcher);
    searcher_destroy(searcher);
    dataset_store_destroy(datasets);
    return status;
}
