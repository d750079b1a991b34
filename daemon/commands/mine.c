// `adit mine`: mines for the operator's pools until it is stopped.
#include "daemon/commands/commands.h"
#include "daemon/miner.h"
#include "daemon/status/log_report.h"
#include "daemon/system/log.h"

int command_mine(const struct config *config)
{
    struct device_list list;
    struct error error;
    int status = devices_choose(config, config->stratum.algo, &list, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        return status;
    }
    log_report_banner(config, &list);
    struct miner *miner = miner_create(config, &list);
    miner_allow_reloads(miner);
    status = miner_run(miner);
    miner_destroy(miner);
    return status;
}
