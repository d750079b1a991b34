#include "daemon/miner.h"

#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>

#include "config/coins.h"
#include "daemon/commands/commands.h"
#include "daemon/reload.h"
#include "daemon/status/http.h"
#include "daemon/status/log_report.h"
#include "daemon/status/snapshot.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/workers/supervisor.h"
#include "gpu/base/clock.h"

// For the verdicts that are still out at a stop. The rest of the deadline is for closing down.
static const double settling_seconds = 0.7;

struct miner {
    struct supervisor *supervisor;
    struct client *client;
    struct http *http;
    struct pool_stats pool_stats;
    struct snapshot snapshot;
    double started, last_snapshot, last_ping;
    double ping_seconds; // 0 where systemd keeps no watch

    struct reload reload;
    struct config *reloaded; // the settings in force, unless they are the first
    bool reloading, reload_again;
};

static void on_notice(void *context, enum notice_level level, const char *text)
{
    (void)context;
    static const enum level levels[] = {[NOTICE_ERROR] = LEVEL_ERROR,
                                        [NOTICE_WARNING] = LEVEL_WARNING,
                                        [NOTICE_INFO] = LEVEL_INFO,
                                        [NOTICE_DEBUG] = LEVEL_DEBUG};
    log_line(levels[level], "%s", text);
}

static void on_job(void *context, struct job *job)
{
    struct miner *miner = context;
    supervisor_post(miner->supervisor, job);
    bool is_news = pool_stats_add_job(&miner->pool_stats, job);
    if (job)
        log_report_job(job, is_news);
}

static void on_verdict(void *context, const struct verdict *verdict)
{
    struct miner *miner = context;
    struct device_slot *slot = &miner->supervisor->slots[verdict->worker];
    pool_stats_add_verdict(&miner->pool_stats, verdict, clock_now());
    share_counts_add(&slot->shares, verdict->outcome);
    log_report_share(slot->device->label, verdict);
    uint64_t wanted = miner->supervisor->config->shares;
    if (wanted && verdict->outcome == OUTCOME_REJECTED)
        supervisor_stop(miner->supervisor, EXIT_FAILED);
    else if (wanted && miner->pool_stats.shares.accepted >= wanted)
        supervisor_stop(miner->supervisor, EXIT_DONE);
}

static void on_misconfigured(void *context, const char *text)
{
    struct miner *miner = context;
    const struct stratum_settings *settings = &miner->supervisor->config->stratum;
    char advice[COIN_ADVICE_SIZE];
    if (settings->algo->protocol == PROTOCOL_ZCASH && !*settings->personal)
        log_error("%s; %s", text, coin_advice(settings->algo, advice));
    else
        log_error("%s", text);
    supervisor_stop(miner->supervisor, EXIT_USAGE);
}

static void on_share(void *context, const struct share *share)
{
    struct miner *miner = context;
    if (miner->client)
        client_submit(miner->client, share);
}

static void take_snapshot(struct miner *miner)
{
    char summary[REPORT_SIZE];
    struct snapshot *snapshot = &miner->snapshot;
    snapshot_take(snapshot, miner->supervisor, &miner->pool_stats, client_state(miner->client));
    snapshot->uptime = clock_now() - miner->started;
    history_add(&snapshot->history, snapshot->rate, clock_now());
    http_publish(miner->http, snapshot);
    log_report_summary(snapshot, summary);
    sd_notifyf(false, "STATUS=%s", summary);
    miner->last_snapshot = clock_now();
}

static void on_report(void *context)
{
    struct miner *miner = context;
    take_snapshot(miner);
    log_report_snapshot(&miner->snapshot);
    if (algo_is_hash_search(miner->snapshot.algo))
        client_report_rate(miner->client, miner->snapshot.rate);
}

static void on_tick(void *context)
{
    struct miner *miner = context;
    double now = clock_now();
    if (now >= miner->last_snapshot + 1)
        take_snapshot(miner);
    if (miner->ping_seconds && now >= miner->last_ping + miner->ping_seconds) {
        miner->last_ping = now;
        sd_notify(false, "WATCHDOG=1");
    }
}

// After a failure, all is as it was.
static bool apply_settings(struct miner *miner, const struct config *config, struct error *error)
{
    if (!http_reconfigure(miner->http, config, error))
        return false;
    if (client_reconfigure(miner->client, &config->stratum, error))
        return true;
    struct error lost;
    if (!http_reconfigure(miner->http, miner->supervisor->config, &lost))
        log_error("%s", lost.text);
    return false;
}

static void begin_reload(void *context);

static void finish_reload(struct reload *reload)
{
    struct miner *miner = reload->context;
    struct config *config = reload->config;
    miner->reloading = false;
    if (miner->supervisor->stopping) {
        free(config);
        return;
    }
    if (!config || !apply_settings(miner, config, &reload->error)) {
        log_error("reload failed, and the old settings stay in force: %s", reload->error.text);
        free(config);
    } else {
        free(miner->reloaded);
        miner->supervisor->config = miner->reloaded = config;
        if (reload->needs_restart) {
            log_info("reloaded: starting afresh, for a change of algorithm, devices, layout or memory");
            supervisor_stop(miner->supervisor, PROCESS_RESTART);
            return;
        }
        log_restyle(log_style_of(config));
        for (size_t i = 0; i < config->warning_count; i++)
            log_warning("%s", config->warnings[i]);
        log_info("reloaded the settings");
    }
    sd_notify(false, "READY=1");
    if (miner->reload_again)
        begin_reload(miner);
}

static void begin_reload(void *context)
{
    struct miner *miner = context;
    miner->reload_again = miner->reloading; // the file may have changed after that reading began
    if (miner->reloading)
        return;
    miner->reloading = true;
    sd_notify(false, "RELOADING=1");
    miner->reload =
        (struct reload){.old = miner->supervisor->config, .done = finish_reload, .context = miner};
    reload_start(&miner->supervisor->loop, &miner->reload);
}

struct miner *miner_create(const struct config *config, const struct device_list *list)
{
    struct miner *miner = must(calloc(1, sizeof *miner));
    miner->started = clock_now();
    pool_stats_set_algo(&miner->pool_stats, config->stratum.algo, miner->started);
    history_start(&miner->snapshot.history, miner->started);
    uint64_t microseconds;
    if (sd_watchdog_enabled(false, &microseconds) > 0)
        miner->ping_seconds = (double)microseconds / 1e6 / 3;
    miner->supervisor = supervisor_start(&(struct supervisor_plan){
        .config = config,
        .list = list,
        .algo = config->stratum.algo,
        .share = on_share,
        .tick = on_tick,
        .report = on_report,
        .reload = begin_reload,
        .context = miner,
    });
    return miner;
}

uv_loop_t *miner_loop(struct miner *miner)
{
    return &miner->supervisor->loop;
}

const struct snapshot *miner_snapshot(const struct miner *miner)
{
    return &miner->snapshot;
}

static int connect_to_the_world(struct miner *miner, struct error *error)
{
    const struct config *config = miner->supervisor->config;
    struct client_events events = {on_notice, on_job, on_verdict, on_misconfigured, miner};
    miner->http = http_start(config);
    miner->client = client_start(&miner->supervisor->loop, &config->stratum, &events, error);
    return miner->client ? EXIT_DONE : EXIT_USAGE;
}

static void settle(struct miner *miner)
{
    double end = clock_now() + settling_seconds;
    while (client_state(miner->client).pending && clock_now() < end)
        uv_run(&miner->supervisor->loop, UV_RUN_ONCE); // the supervisor's timer keeps each turn short
    take_snapshot(miner);
    log_report_snapshot(&miner->snapshot);
    client_close(miner->client);
    miner->client = NULL;
}

int miner_run(struct miner *miner)
{
    struct error error;
    int status = connect_to_the_world(miner, &error);
    if (status != EXIT_DONE) {
        log_error("%s", error.text);
        supervisor_stop(miner->supervisor, status);
        return status;
    }
    // Before any pool has answered, or an outage would fail the unit's start.
    sd_notify(false, "READY=1");
    take_snapshot(miner);
    status = supervisor_run(miner->supervisor);
    if (status != PROCESS_RESTART)
        sd_notify(false, "STOPPING=1");
    settle(miner);
    return status;
}

void miner_destroy(struct miner *miner)
{
    if (miner->http)
        http_stop(miner->http);
    supervisor_destroy(miner->supervisor);
    free(miner->reloaded);
    free(miner);
}
