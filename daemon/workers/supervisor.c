#include "daemon/workers/supervisor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/health/card_lost.h"
#include "daemon/status/format.h"
#include "daemon/system/exit_status.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { TICK_MILLISECONDS = 100, STOPPING_TICK_MILLISECONDS = 5 };

// How long a stop waits for the searches in flight. The rest of the deadline is for the pool's verdicts.
static const double last_searches_seconds = 0.45;

struct removed_slot {
    struct device_slot slot;
    struct removed_slot *next;
};

// Takes no more than one queue's worth, so that busy workers cannot keep the loop from its sockets.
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
    supervisor_refresh(supervisor); // for the last report, which shows the workers as they were
    supervisor->stopping = true;
    supervisor->status = status;
    process_set_deadline(status);
    for (size_t i = 0; i < supervisor->count; i++)
        device_slot_ask_to_stop(&supervisor->slots[i]);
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

struct device_slot *supervisor_find_slot(struct supervisor *supervisor, unsigned id)
{
    for (size_t i = 0; i < supervisor->count; i++)
        if (supervisor->slots[i].id == id)
            return &supervisor->slots[i];
    return NULL;
}

double supervisor_refresh(struct supervisor *supervisor)
{
    double rate = 0;
    for (size_t i = 0; i < supervisor->count; i++) {
        device_slot_refresh(&supervisor->slots[i], supervisor->config);
        rate += supervisor->slots[i].rate;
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

static void refuse_job_that_fits_nowhere(struct supervisor *supervisor)
{
    double posted_at = nonces_posted_at(supervisor->shared.nonces);
    const char *reason = NULL;
    for (size_t i = 0; i < supervisor->count; i++) {
        const struct worker_stats *stats = &supervisor->slots[i].stats;
        if (stats->state <= WORKER_HOT)
            return;
        if (stats->refused_job && stats->refused_job == posted_at)
            reason = stats->reason;
        else if (stats->refused_job) // this device has yet to look at the current job
            return;
    }
    struct job *job = nonces_job(supervisor->shared.nonces);
    if (job && reason && supervisor->refused_job != posted_at) {
        supervisor->refused_job = posted_at;
        supervisor->plan.refuse(supervisor->plan.context, job, reason);
    }
    job_release(job);
}

// A benched card is not out, since it will be tried again. Nor is one that the next pool's job may fit.
static bool is_out(const struct supervisor *supervisor, const struct worker_stats *stats)
{
    bool awaits_smaller_job = stats->refused_job && supervisor->plan.refuse;
    return stats->state == WORKER_LOST || (stats->state == WORKER_UNUSABLE && !awaits_smaller_job);
}

static void stop_if_no_device_works(struct supervisor *supervisor)
{
    size_t out = 0, finished = 0;
    for (size_t i = 0; i < supervisor->count; i++)
        if (is_out(supervisor, &supervisor->slots[i].stats))
            out++;
        else
            finished += supervisor->slots[i].stats.has_ended;
    // systemd would kill the on-card-lost command along with the daemon.
    if (out + finished < supervisor->count || card_lost_is_busy())
        return;
    if (!finished && out > 1)
        log_error("none of the %zu devices can be used", out);
    supervisor_stop(supervisor, finished ? EXIT_DONE : EXIT_DEVICE);
}

static void destroy_removed_slots(struct supervisor *supervisor, bool waits)
{
    for (struct removed_slot **link = &supervisor->removed; *link;) {
        struct removed_slot *removed = *link;
        if (waits || device_slot_has_ended(&removed->slot)) {
            device_slot_destroy(&removed->slot);
            *link = removed->next;
            free(removed);
        } else {
            link = &removed->next;
        }
    }
}

static void report_if_due(struct supervisor *supervisor)
{
    const struct config *config = supervisor->config;
    if (clock_now() < supervisor->last_report + config->report_every)
        return;
    supervisor->last_report = clock_now();
    if (supervisor->plan.report)
        supervisor->plan.report(supervisor->plan.context);
    else
        log_info("total: %s", rate_text(config->stratum.algo, supervisor_refresh(supervisor)).text);
}

static void on_tick(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    if (supervisor->stopping)
        return;
    for (size_t i = 0; i < supervisor->count; i++)
        device_slot_check_heat(&supervisor->slots[i], supervisor->config);
    supervisor_refresh(supervisor);
    device_slots_compare(supervisor->slots, supervisor->count);
    device_slots_report_losses(supervisor->slots, supervisor->count, supervisor->config);
    destroy_removed_slots(supervisor, false);
    if (supervisor->plan.refuse)
        refuse_job_that_fits_nowhere(supervisor);
    if (!supervisor->stopping)
        stop_if_no_device_works(supervisor);
    if (!supervisor->stopping && supervisor->plan.tick)
        supervisor->plan.tick(supervisor->plan.context);
    if (!supervisor->stopping)
        report_if_due(supervisor);
}

static struct worker_settings settings_for(const struct config *config, const struct device *device)
{
    struct worker_settings settings = {.algo = config->stratum.algo,
                                       .solver = solver_settings_for(config, device),
                                       .gpu_timeout = config->gpu_timeout};
    memcpy(settings.state_folder, config->state_dir, sizeof settings.state_folder);
    return settings;
}

// Takes the slot that suits the device at `place` out of the list of removed ones. Returns whether there is
// one.
static bool take_back(struct removed_slot **link, const struct device_list *list, size_t place,
                      struct device_slot *slot)
{
    while (*link && !device_slot_suits(&(*link)->slot, list, place))
        link = &(*link)->next;
    struct removed_slot *found = *link;
    if (!found)
        return false;
    *slot = found->slot;
    *link = found->next;
    free(found);
    return true;
}

void supervisor_reconfigure(struct supervisor *supervisor, const struct config *config,
                            const struct device_list *list)
{
    struct removed_slot *old = NULL;
    for (size_t i = 0; i < supervisor->count; i++) {
        struct removed_slot *entry = must(malloc(sizeof *entry));
        *entry = (struct removed_slot){supervisor->slots[i], old};
        old = entry;
    }
    supervisor->config = config;
    supervisor->count = list->count;
    for (size_t place = 0; place < list->count; place++) {
        struct device_slot *slot = &supervisor->slots[place];
        struct worker_settings settings = settings_for(config, &list->devices[place]);
        if (!take_back(&old, list, place, slot))
            *slot = device_slot_start(list, place, supervisor->next_id++, &supervisor->shared, &settings);
        else if (slot->worker)
            worker_reconfigure(slot->worker, &settings);
    }
    for (struct removed_slot *next; old; old = next) {
        next = old->next;
        device_slot_ask_to_stop(&old->slot);
        supervisor->removed_invalid += old->slot.stats.invalid;
        old->next = supervisor->removed;
        supervisor->removed = old;
    }
}

struct supervisor *supervisor_start(const struct supervisor_plan *plan)
{
    struct supervisor *supervisor = must(calloc(1, sizeof *supervisor));
    supervisor->plan = *plan;
    supervisor->last_report = clock_now();
    must_make("the event loop", uv_loop_init(&supervisor->loop));
    must_make("the event loop", uv_async_init(&supervisor->loop, &supervisor->wake, on_wake));
    uv_timer_init(&supervisor->loop, &supervisor->timer);
    supervisor->wake.data = supervisor->timer.data = supervisor;
    uv_timer_start(&supervisor->timer, on_tick, TICK_MILLISECONDS, TICK_MILLISECONDS);
    process_listen(&supervisor->wake);
    uv_async_send(&supervisor->wake); // for a SIGHUP that came earlier

    supervisor->shared = (struct worker_shared){
        .routine = plan->routine,
        .seconds = plan->seconds,
        .nonces = nonces_create(plan->nonce_rules),
        .shares = share_queue_create(&supervisor->wake),
        .datasets = dataset_store_create(),
    };
    supervisor_reconfigure(supervisor, plan->config, plan->list);
    return supervisor;
}

void supervisor_post(struct supervisor *supervisor, struct job *job)
{
    nonces_post(supervisor->shared.nonces, job, clock_now());
}

static bool any_worker_searches(const struct supervisor *supervisor)
{
    for (size_t i = 0; i < supervisor->count; i++)
        if (supervisor->slots[i].worker && !worker_get_stats(supervisor->slots[i].worker).has_stopped)
            return true;
    return false;
}

int supervisor_run(struct supervisor *supervisor)
{
    while (!supervisor->stopping)
        uv_run(&supervisor->loop, UV_RUN_ONCE);
    uv_timer_start(&supervisor->timer, on_tick, STOPPING_TICK_MILLISECONDS, STOPPING_TICK_MILLISECONDS);
    for (double end = clock_now() + last_searches_seconds;
         any_worker_searches(supervisor) && clock_now() < end;)
        uv_run(&supervisor->loop, UV_RUN_ONCE);
    deliver_shares(supervisor);
    return supervisor->status;
}

void supervisor_destroy(struct supervisor *supervisor)
{
    supervisor_stop(supervisor, EXIT_FAILED);
    process_listen(NULL);
    share_queue_close(supervisor->shared.shares);
    uv_close((uv_handle_t *)&supervisor->wake, NULL);
    uv_close((uv_handle_t *)&supervisor->timer, NULL);
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    uv_loop_close(&supervisor->loop);

    for (size_t i = 0; i < supervisor->count; i++)
        device_slot_destroy(&supervisor->slots[i]);
    destroy_removed_slots(supervisor, true);
    dataset_store_destroy(supervisor->shared.datasets);
    share_queue_destroy(supervisor->shared.shares);
    nonces_destroy(supervisor->shared.nonces);
    free(supervisor);
}
