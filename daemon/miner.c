#include "daemon/miner.h"

#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "config/coins.h"
#include "daemon/reload.h"
#include "daemon/status/http.h"
#include "daemon/status/log_report.h"
#include "daemon/status/snapshot.h"
#include "daemon/system/exit_status.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/workers/mining.h"
#include "daemon/workers/supervisor.h"
#include "gpu/base/clock.h"

// How long a stop waits for verdicts that are still out. The rest of the stop's deadline is for closing down.
static const double last_verdicts_seconds = 0.7;

struct miner {
    struct supervisor *supervisor;
    struct failover *failover;
    struct http *http;
    struct pool_stats pool_stats;
    struct snapshot snapshot;
    double started, last_snapshot, last_ping;
    double ping_seconds; // between signs of life to systemd's watchdog; 0 without one

    struct reloader *reloader; // NULL unless reloads are allowed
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
    struct device_slot *slot = supervisor_find_slot(miner->supervisor, verdict->worker);
    pool_stats_add_verdict(&miner->pool_stats, verdict, clock_now());
    if (slot)
        share_counts_add(&slot->shares, verdict->outcome);
    log_report_share(slot ? slot->device->label : "removed", verdict);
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
    if (miner->failover)
        failover_submit(miner->failover, share);
}

static void on_job_too_large(void *context, const struct job *job, const char *reason)
{
    struct miner *miner = context;
    failover_refuse_job(miner->failover, job, reason);
}

static void take_snapshot(struct miner *miner)
{
    char summary[REPORT_SIZE];
    struct snapshot *snapshot = &miner->snapshot;
    snapshot_take(snapshot, miner->supervisor, &miner->pool_stats, failover_state(miner->failover));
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
        failover_report_rate(miner->failover, miner->snapshot.rate);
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

// The two steps that can fail come first. The endpoint's can be undone, and the pools' changes nothing if it
// fails.
static bool apply_settings(void *context, const struct config *config, const struct device_list *list,
                           struct error *error)
{
    struct miner *miner = context;
    const struct config *old = miner->supervisor->config;
    if (miner->supervisor->stopping)
        return fail(error, "the miner is stopping");
    if (!http_reconfigure(miner->http, config, error) ||
        !failover_reconfigure(miner->failover, &config->stratum, error)) {
        http_undo_reconfigure(miner->http, old);
        return false;
    }
    if (config->stratum.algo != old->stratum.algo) {
        pool_stats_set_algo(&miner->pool_stats, config->stratum.algo, clock_now());
        history_start(&miner->snapshot.history, clock_now());
    }
    supervisor_reconfigure(miner->supervisor, config, list);
    return true;
}

static void on_reload_signal(void *context)
{
    struct miner *miner = context;
    if (miner->reloader)
        reloader_request(miner->reloader);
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
        .routine = mining_routine,
        .share = on_share,
        .refuse = config->shares ? NULL : on_job_too_large, // the demo has no other pool to try
        .tick = on_tick,
        .report = on_report,
        .reload = on_reload_signal,
        .context = miner,
    });
    return miner;
}

void miner_allow_reloads(struct miner *miner)
{
    miner->reloader = reloader_start(miner_loop(miner), apply_settings, miner);
}

uv_loop_t *miner_loop(struct miner *miner)
{
    return &miner->supervisor->loop;
}

const struct snapshot *miner_snapshot(const struct miner *miner)
{
    return &miner->snapshot;
}

// Waits a moment for the verdicts on the last shares, and logs the final report.
static void finish_with_the_pools(struct miner *miner)
{
    double end = clock_now() + last_verdicts_seconds;
    while (failover_state(miner->failover).pending && clock_now() < end)
        uv_run(&miner->supervisor->loop, UV_RUN_ONCE); // the supervisor's timer keeps each turn short
    take_snapshot(miner);
    log_report_snapshot(&miner->snapshot);
    failover_close(miner->failover);
    miner->failover = NULL;
}

int miner_run(struct miner *miner)
{
    const struct config *config = miner->supervisor->config;
    struct failover_events events = {on_notice, on_job, on_verdict, on_misconfigured, miner};
    struct error error;
    miner->http = http_start(config);
    miner->failover = failover_start(&miner->supervisor->loop, &config->stratum, &events, &error);
    if (miner->failover) {
        // systemd hears this before any pool has answered, or a pool's outage would fail the unit's start.
        sd_notify(false, "READY=1");
        take_snapshot(miner);
    } else {
        log_error("%s", error.text);
        supervisor_stop(miner->supervisor, EXIT_USAGE);
    }
    int status = supervisor_run(miner->supervisor);
    if (miner->reloader)
        reloader_close(miner->reloader);
    sd_notify(false, "STOPPING=1");
    if (miner->failover)
        finish_with_the_pools(miner);
    return status;
}

void miner_destroy(struct miner *miner)
{
    if (miner->http)
        http_stop(miner->http);
    supervisor_destroy(miner->supervisor);
    if (miner->reloader)
        reloader_destroy(miner->reloader);
    free(miner);
}
