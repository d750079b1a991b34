// `adit mine`: mines for the operator's pools until it is stopped.
#include "daemon/commands/commands.h"
#include "daemon/health/card_claims.h"
#include "daemon/health/card_lost.h"
#include "daemon/miner.h"
#include "daemon/status/banner.h"
#include "daemon/system/log.h"
#include "daemon/tuning/tuning.h"

// With no card left there will be no supervisor, which otherwise does this.
static void report_missing_cards(const struct config *config, const struct device_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->missing[i] && *list->devices[i].uuid)
            card_lost_report(config->on_card_lost, config->state_dir, &list->devices[i], list->reasons[i],
                             false);
    while (card_lost_is_busy())
        uv_sleep(10);
}

int command_mine(const struct config *config)
{
    struct device_list list;
    struct error error;
    int status = devices_choose_for_mining(config, &list, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        if (status == EXIT_DEVICE && *config->on_card_lost)
            report_missing_cards(config, &list);
        return status;
    }
    banner_log(config, &list);
    tuning_prepare(config, &list);
    card_claims_update(&list);
    struct miner *miner = miner_create(config, &list);
    miner_allow_reloads(miner);
    status = miner_run(miner);
    miner_destroy(miner);
    tuning_end();
    return status;
}
