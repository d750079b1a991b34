#include "daemon/workers/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "daemon/commands/commands.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { TICK_MILLISECONDS = 100 };

// No more than one queue's worth, so that busy workers cannot keep the loop from its sockets.
static void deliver_shares(struct supervisor *supervisor)
{
    struct share share;
    for (unsigned i = 0; i < SHARE_QUEUE_SIZE && share_queue_take(supervisor->shared.shares, &share); i++) {
        if (supervisor->plan.share)
            supervisor->plan.share(supervisor->plan.context, &share);
        job_release(share.job);
    }
}

void supervisor_stop(struct supervisor *supervisor, int status)
{
    if (supervisor->stopping)
        return;
    supervisor_refresh(supervisor); // for the last report, while the workers are still at it
    supervisor->stopping = true;
    supervisor->status = status;
    process_set_deadline(status);
    for (size_t i = 0; i < supervisor->count; i++)
        if (supervisor->slots[i].worker)
            worker_ask_to_stop(supervisor->slots[i].worker);
}

static void on_wake(uv_async_t *wake)
{
    struct supervisor *supervisor = wake->data;
    deliver_shares(supervisor);
    if (supervisor->stopping)
        return;
    if (process_stop_signal()) {
        log_progress("");
        log_info("stopping on a signal: %s", strsignal(process_stop_signal()));
        supervisor_stop(supervisor, EXIT_DONE);
    } else if (supervisor->plan.reload && process_take_reload()) {
        supervisor->plan.reload(supervisor->plan.context);
    }
}

double supervisor_refresh(struct supervisor *supervisor)
{
    double rate = 0;
    for (struct device_slot *slot = supervisor->slots; slot < supervisor->slots + supervisor->count; slot++) {
        if (slot->worker && slot != supervisor->culprit)
            slot->stats = worker_get_stats(slot->worker);
        rate += slot->rate = hashrate_update(&slot->hashrate, &slot->stats, clock_now());
    }
    return rate;
}

double supervisor_watts(const struct supervisor *supervisor)
{
    double sum = NAN;
    for (const struct device_slot *slot = supervisor->slots; slot < supervisor->slots + supervisor->count;
         slot++) {
        const struct device_slot *first = supervisor->slots;
        while (strcmp(first->device->uuid, slot->device->uuid) != 0)
            first++;
        if (first == slot && !isnan(slot->reading.watts))
            sum = (isnan(sum) ? 0 : sum) + slot->reading.watts;
    }
    return sum;
}

static void lose(struct supervisor *supervisor, struct device_slot *slot, const struct error *error)
{
    log_error("%s is lost: %s. Only a new process can go on. If nvidia-smi no longer shows the card, the rig "
              "needs a reboot; `journalctl -k` has the driver's Xid lines",
              device_title(slot->device).text, error->text);
    slot->stats.state = WORKER_LOST;
    supervisor->culprit = slot;
    supervisor_stop(supervisor, EXIT_DEVICE);
}

// One card's fault makes the others fail too, so only the first is blamed.
static void look_for_faults(struct supervisor *supervisor, double elapsed)
{
    for (struct device_slot *slot = supervisor->slots;
         slot < supervisor->slots + supervisor->count && !supervisor->stopping; slot++) {
        struct error error;
        if (slot->stats.fault_order == 1) {
            error = worker_fault(slot->worker);
            lose(supervisor, slot, &error);
        } else if (slot->device->is_gpu && !watchdog_check(&slot->watchdog, &slot->stats, elapsed,
                                                           supervisor->config->gpu_timeout, &error)) {
            lose(supervisor, slot, &error);
        }
    }
}

static void look_at_sensors(struct supervisor *supervisor, double now)
{
    for (size_t i = 0; i < supervisor->count; i++) {
        struct device_slot *slot = &supervisor->slots[i];
        struct sensor_sample sample = sensor_threads_read(supervisor->sensors, i);
        slot->reading = sample.reading;
        if (slot->worker)
            worker_set_hot(slot->worker,
                           temperature_limit_update(&slot->temperature_limit, supervisor->config,
                                                    slot->device, &sample, now));
    }
}

static void look_for_the_end(struct supervisor *supervisor)
{
    size_t out = 0, finished = 0;
    for (const struct device_slot *slot = supervisor->slots; slot < supervisor->slots + supervisor->count;
         slot++)
        if (!slot->worker || slot->stats.state == WORKER_UNUSABLE)
            out++;
        else
            finished += slot->stats.finished && !slot->stats.fault_order;
    if (out == supervisor->count && out > 1)
        log_error("none of the %zu devices can be used", out);
    if (out + finished == supervisor->count)
        supervisor_stop(supervisor, finished ? EXIT_DONE : EXIT_DEVICE);
}

static void on_tick(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    double now = clock_now();
    if (supervisor->stopping)
        return;
    supervisor_refresh(supervisor);
    look_for_faults(supervisor, now - supervisor->last_tick);
    supervisor->last_tick = now;
    look_at_sensors(supervisor, now);
    look_for_the_end(supervisor);
    if (!supervisor->stopping && supervisor->plan.tick)
        supervisor->plan.tick(supervisor->plan.context);
    if (!supervisor->stopping && now >= supervisor->last_report + supervisor->config->report_every) {
        supervisor->last_report = now;
        if (supervisor->plan.report)
            supervisor->plan.report(supervisor->plan.context);
        else
            log_info("total: %s", rate_text(supervisor->plan.algo, supervisor_refresh(supervisor)).text);
    }
}

static bool keeps_strikes(const struct supervisor *supervisor, const struct device_slot *slot)
{
    return supervisor->config->command == COMMAND_MINE && slot->device->is_gpu;
}

static double read_strikes(const struct supervisor *supervisor, struct device_slot *slot)
{
    const char *directory = supervisor->config->state_dir;
    struct error error;
    if (!keeps_strikes(supervisor, slot) || !*directory)
        return 0;
    if (!strikes_load(&slot->strikes, directory, slot->device->uuid, time(NULL), &error))
        log_warning("%s: ignoring its record of faults: %s", slot->device->label, error.text);
    double benched = (double)strikes_benched_seconds(&slot->strikes, time(NULL));
    if (benched)
        log_warning("%s: benched for %s more, after %d faults in %d minutes", device_title(slot->device).text,
                    duration_text(benched).text, STRIKES_TO_BENCH, STRIKE_SECONDS / 60);
    return benched;
}

static void record_strike(const struct supervisor *supervisor, struct device_slot *slot)
{
    struct error error;
    fail(&error, "there is no --state-dir");
    strikes_add(&slot->strikes, time(NULL));
    if (*supervisor->config->state_dir &&
        strikes_save(&slot->strikes, supervisor->config->state_dir, slot->device->uuid, &error))
        log_warning("%s: strike %u of %d", device_title(slot->device).text,
                    strikes_recent(&slot->strikes, time(NULL)), STRIKES_TO_BENCH);
    else
        log_warning("%s: its strike is not recorded: %s", device_title(slot->device).text, error.text);
}

static void enlist(struct supervisor *supervisor, unsigned number)
{
    struct device_slot *slot = &supervisor->slots[number];
    slot->device = &supervisor->plan.list->devices[number];
    slot->reading = (struct reading){NAN, NAN, NAN};
    if (supervisor->plan.list->missing[number]) {
        slot->stats.state = WORKER_LOST;
        log_error("%s is not there: a card that fell off the bus needs a reboot; or else check --devices",
                  slot->device->name);
    } else {
        slot->worker =
            worker_start(&supervisor->shared, slot->device, number, read_strikes(supervisor, slot));
    }
}

struct supervisor *supervisor_start(const struct supervisor_plan *plan)
{
    struct supervisor *supervisor = must(calloc(1, sizeof *supervisor));
    supervisor->plan = *plan;
    supervisor->config = plan->config;
    supervisor->count = plan->list->count;
    supervisor->last_tick = supervisor->last_report = clock_now();
    must_make("the event loop", uv_loop_init(&supervisor->loop));
    must_make("the event loop", uv_async_init(&supervisor->loop, &supervisor->wake, on_wake));
    uv_timer_init(&supervisor->loop, &supervisor->timer);
    supervisor->wake.data = supervisor->timer.data = supervisor;
    uv_timer_start(&supervisor->timer, on_tick, TICK_MILLISECONDS, TICK_MILLISECONDS);
    process_listen(&supervisor->wake);
    uv_async_send(&supervisor->wake); // for a SIGHUP that came earlier

    supervisor->shared = (struct worker_shared){
        .config = plan->config,
        .algo = plan->algo,
        .measuring = plan->measuring,
        .seconds = plan->seconds,
        .nonces = nonces_create((struct nonce_rules){.from_zero = plan->measuring, .limit = plan->nonces}),
        .shares = share_queue_create(&supervisor->wake),
        .datasets = dataset_store_create(),
    };
    supervisor->sensors = sensor_threads_start(plan->list);
    for (unsigned i = 0; i < supervisor->count; i++)
        enlist(supervisor, i);
    return supervisor;
}

void supervisor_post(struct supervisor *supervisor, struct job *job)
{
    nonces_post(supervisor->shared.nonces, job, clock_now());
}

int supervisor_run(struct supervisor *supervisor)
{
    while (!supervisor->stopping)
        uv_run(&supervisor->loop, UV_RUN_ONCE);
    deliver_shares(supervisor);
    if (supervisor->culprit && keeps_strikes(supervisor, supervisor->culprit))
        record_strike(supervisor, supervisor->culprit);
    return supervisor->status;
}

void supervisor_destroy(struct supervisor *supervisor)
{
    if (supervisor->culprit)
        process_end(supervisor->status);
    supervisor_stop(supervisor, EXIT_FAILED);
    process_listen(NULL);
    share_queue_close(supervisor->shared.shares);
    uv_close((uv_handle_t *)&supervisor->wake, NULL);
    uv_close((uv_handle_t *)&supervisor->timer, NULL);
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    uv_loop_close(&supervisor->loop);

    for (size_t i = 0; i < supervisor->count; i++)
        if (supervisor->slots[i].worker)
            worker_destroy(supervisor->slots[i].worker);
    sensor_threads_stop(supervisor->sensors);
    dataset_store_destroy(supervisor->shared.datasets);
    share_queue_destroy(supervisor->shared.shares);
    nonces_destroy(supervisor->shared.nonces);
    free(supervisor);
}
