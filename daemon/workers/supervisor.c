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

// No more than one mailbox's worth, so that busy workers cannot keep the loop from its sockets.
static void deliver_shares(struct crew *crew)
{
    struct share share;
    for (unsigned i = 0; i < MAILBOX_SHARES && mailbox_take(crew->workplace.mailbox, &share); i++) {
        if (crew->plan.share)
            crew->plan.share(crew->plan.context, &share);
        job_release(share.job);
    }
}

void crew_stop(struct crew *crew, int status)
{
    if (crew->stopping)
        return;
    crew_refresh(crew); // for the last report, while the workers are still at it
    crew->stopping = true;
    crew->status = status;
    process_set_deadline(status);
    for (size_t i = 0; i < crew->count; i++)
        if (crew->members[i].worker)
            worker_ask_to_stop(crew->members[i].worker);
}

static void on_wake(uv_async_t *wake)
{
    struct crew *crew = wake->data;
    deliver_shares(crew);
    if (crew->stopping)
        return;
    if (process_stop_signal()) {
        log_progress("");
        log_info("stopping on a signal: %s", strsignal(process_stop_signal()));
        crew_stop(crew, EXIT_DONE);
    } else if (crew->plan.reload && process_take_reload()) {
        crew->plan.reload(crew->plan.context);
    }
}

double crew_refresh(struct crew *crew)
{
    double rate = 0;
    for (struct member *member = crew->members; member < crew->members + crew->count; member++) {
        if (member->worker && member != crew->culprit)
            member->tally = worker_tally(member->worker);
        rate += member->rate = meter_update(&member->meter, &member->tally);
    }
    return rate;
}

double crew_watts(const struct crew *crew)
{
    double sum = NAN;
    for (const struct member *member = crew->members; member < crew->members + crew->count; member++) {
        const struct member *first = crew->members;
        while (strcmp(first->device->uuid, member->device->uuid) != 0)
            first++;
        if (first == member && !isnan(member->reading.watts))
            sum = (isnan(sum) ? 0 : sum) + member->reading.watts;
    }
    return sum;
}

static void lose(struct crew *crew, struct member *member, const struct error *error)
{
    log_error("%s is lost: %s. Only a new process can go on. If nvidia-smi no longer shows the card, the rig "
              "needs a reboot; `journalctl -k` has the driver's Xid lines",
              device_title(member->device).text, error->text);
    member->tally.state = WORKER_LOST;
    crew->culprit = member;
    crew_stop(crew, EXIT_DEVICE);
}

// One card's fault makes the others fail too, so only the first is blamed.
static void look_for_faults(struct crew *crew, double elapsed)
{
    for (struct member *member = crew->members; member < crew->members + crew->count && !crew->stopping;
         member++) {
        struct error error;
        if (member->tally.fault_order == 1) {
            error = worker_fault(member->worker);
            lose(crew, member, &error);
        } else if (member->device->is_gpu && !watchdog_check(&member->watchdog, &member->tally, elapsed,
                                                             crew->config->gpu_timeout, &error)) {
            lose(crew, member, &error);
        }
    }
}

static void look_at_sensors(struct crew *crew, double now)
{
    for (size_t i = 0; i < crew->count; i++) {
        struct member *member = &crew->members[i];
        struct gauge gauge = gauges_read(crew->gauges, i);
        member->reading = gauge.reading;
        if (member->worker)
            worker_set_hot(member->worker,
                           thermostat_update(&member->thermostat, crew->config, member->device, &gauge, now));
    }
}

static void look_for_the_end(struct crew *crew)
{
    size_t out = 0, finished = 0;
    for (const struct member *member = crew->members; member < crew->members + crew->count; member++)
        if (!member->worker || member->tally.state == WORKER_UNUSABLE)
            out++;
        else
            finished += member->tally.finished && !member->tally.fault_order;
    if (out == crew->count && out > 1)
        log_error("none of the %zu devices can be used", out);
    if (out + finished == crew->count)
        crew_stop(crew, finished ? EXIT_DONE : EXIT_DEVICE);
}

static void on_tick(uv_timer_t *timer)
{
    struct crew *crew = timer->data;
    double now = clock_now();
    if (crew->stopping)
        return;
    crew_refresh(crew);
    look_for_faults(crew, now - crew->last_tick);
    crew->last_tick = now;
    look_at_sensors(crew, now);
    look_for_the_end(crew);
    if (!crew->stopping && crew->plan.tick)
        crew->plan.tick(crew->plan.context);
    if (!crew->stopping && now >= crew->last_report + crew->config->report_every) {
        crew->last_report = now;
        if (crew->plan.report)
            crew->plan.report(crew->plan.context);
        else
            log_info("total: %s", rate_text(crew->plan.algo, crew_refresh(crew)).text);
    }
}

static bool keeps_strikes(const struct crew *crew, const struct member *member)
{
    return crew->config->command == COMMAND_MINE && member->device->is_gpu;
}

static double read_strikes(const struct crew *crew, struct member *member)
{
    const char *directory = crew->config->state_dir;
    struct error error;
    if (!keeps_strikes(crew, member) || !*directory)
        return 0;
    if (!strikes_load(&member->strikes, directory, member->device->uuid, time(NULL), &error))
        log_warning("%s: ignoring its record of faults: %s", member->device->label, error.text);
    double benched = (double)strikes_benched_seconds(&member->strikes, time(NULL));
    if (benched)
        log_warning("%s: benched for %s more, after %d faults in %d minutes",
                    device_title(member->device).text, duration_text(benched).text, STRIKES_TO_BENCH,
                    STRIKE_SECONDS / 60);
    return benched;
}

static void record_strike(const struct crew *crew, struct member *member)
{
    struct error error;
    fail(&error, "there is no --state-dir");
    strikes_add(&member->strikes, time(NULL));
    if (*crew->config->state_dir &&
        strikes_save(&member->strikes, crew->config->state_dir, member->device->uuid, &error))
        log_warning("%s: strike %u of %d", device_title(member->device).text,
                    strikes_recent(&member->strikes, time(NULL)), STRIKES_TO_BENCH);
    else
        log_warning("%s: its strike is not recorded: %s", device_title(member->device).text, error.text);
}

static void enlist(struct crew *crew, unsigned number)
{
    struct member *member = &crew->members[number];
    member->device = &crew->plan.list->devices[number];
    member->reading = (struct reading){NAN, NAN, NAN};
    if (crew->plan.list->missing[number]) {
        member->tally.state = WORKER_LOST;
        log_error("%s is not there: a card that fell off the bus needs a reboot; or else check --devices",
                  member->device->name);
    } else {
        member->worker = worker_start(&crew->workplace, member->device, number, read_strikes(crew, member));
    }
}

struct crew *crew_start(const struct crew_plan *plan)
{
    struct crew *crew = must(calloc(1, sizeof *crew));
    crew->plan = *plan;
    crew->config = plan->config;
    crew->count = plan->list->count;
    crew->last_tick = crew->last_report = clock_now();
    must_make("the event loop", uv_loop_init(&crew->loop));
    must_make("the event loop", uv_async_init(&crew->loop, &crew->wake, on_wake));
    uv_timer_init(&crew->loop, &crew->timer);
    crew->wake.data = crew->timer.data = crew;
    uv_timer_start(&crew->timer, on_tick, TICK_MILLISECONDS, TICK_MILLISECONDS);
    process_listen(&crew->wake);
    uv_async_send(&crew->wake); // for a SIGHUP that came earlier

    crew->workplace = (struct workplace){
        .config = plan->config,
        .algo = plan->algo,
        .measuring = plan->measuring,
        .seconds = plan->seconds,
        .board = board_create((struct board_rules){.from_zero = plan->measuring, .limit = plan->nonces}),
        .mailbox = mailbox_create(&crew->wake),
        .caches = caches_create(),
    };
    crew->gauges = gauges_start(plan->list);
    for (unsigned i = 0; i < crew->count; i++)
        enlist(crew, i);
    return crew;
}

void crew_post(struct crew *crew, struct job *job)
{
    board_post(crew->workplace.board, job, clock_now());
}

int crew_run(struct crew *crew)
{
    while (!crew->stopping)
        uv_run(&crew->loop, UV_RUN_ONCE);
    deliver_shares(crew);
    if (crew->culprit && keeps_strikes(crew, crew->culprit))
        record_strike(crew, crew->culprit);
    return crew->status;
}

void crew_destroy(struct crew *crew)
{
    if (crew->culprit)
        process_end(crew->status);
    crew_stop(crew, EXIT_FAILED);
    process_listen(NULL);
    mailbox_close(crew->workplace.mailbox);
    uv_close((uv_handle_t *)&crew->wake, NULL);
    uv_close((uv_handle_t *)&crew->timer, NULL);
    uv_run(&crew->loop, UV_RUN_DEFAULT);
    uv_loop_close(&crew->loop);

    for (size_t i = 0; i < crew->count; i++)
        if (crew->members[i].worker)
            worker_destroy(crew->members[i].worker);
    gauges_stop(crew->gauges);
    caches_destroy(crew->workplace.caches);
    mailbox_destroy(crew->workplace.mailbox);
    board_destroy(crew->workplace.board);
    free(crew);
}
