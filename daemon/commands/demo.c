// `adit demo`: mines a few shares for a pool inside the process, over a real socket.
#include <stdlib.h>

#include "daemon/commands/commands.h"
#include "daemon/miner.h"
#include "daemon/status/banner.h"
#include "daemon/system/log.h"
#include "stratum/demo/pool.h"

enum { DEFAULT_SHARES = 5, SHARES_A_SECOND = 2 };

// Fills in the devices and, if none was given, the algorithm. Returns an exit status.
static int choose_work(struct config *config, struct device_list *list, struct error *error)
{
    int status = devices_choose(config, config->stratum.algo, list, error);
    if (status == EXIT_DEVICE && !config->device_count) {
        log_info("no GPU to use, so the demo runs on the CPU (%s)", error->text);
        *list = (struct device_list){.devices = {devices_cpu(0)}, .count = 1};
        status = EXIT_DONE;
    }
    // On the CPU, BeamHash III takes gigabytes and many seconds a nonce.
    if (!config->stratum.algo)
        config->stratum.algo = algo_find(devices_have_gpu(list) ? "beamhash3" : "equihash96_5");
    if (status == EXIT_DONE && config->stratum.algo->protocol == PROTOCOL_NONE) {
        fail(error, "%s has no pools: try `adit shallenge NAME`", config->stratum.algo->title);
        return EXIT_USAGE;
    }
    return status;
}

static int mine(struct config *config, const struct device_list *list)
{
    const struct algo *algo = config->stratum.algo;
    struct error error;
    banner_log(config, list);
    struct miner *miner = miner_create(config, list);
    double work = devices_rough_rate(list, algo) / SHARES_A_SECOND;
    struct demo_pool *pool =
        demo_pool_start(miner_loop(miner), algo, GREATER(work, 1), &config->stratum, &error);
    int status = pool ? miner_run(miner) : EXIT_FAILED;
    if (pool)
        demo_pool_close(pool);
    else
        log_error("%s", error.text);

    const struct snapshot *last = miner_snapshot(miner);
    if (status == EXIT_DONE) {
        log_flush(0.2);
        printf("The demo's pool accepted %ju %s shares in %.1f s.\n", (uintmax_t)last->shares.accepted,
               algo->title, last->uptime);
    }
    miner_destroy(miner);
    return status;
}

int command_demo(const struct config *given)
{
    struct config *config = must(malloc(sizeof *config));
    *config = *given;
    config->shares = given->shares ? given->shares : DEFAULT_SHARES;
    struct device_list list;
    struct error error;
    int status = choose_work(config, &list, &error);
    if (status == EXIT_DONE)
        status = mine(config, &list);
    else
        log_error("%s", error.text);
    free(config);
    return status;
}
