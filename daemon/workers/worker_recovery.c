#include "daemon/workers/worker_recovery.h"

#include <time.h>

#include "daemon/health/card_lost.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"
#include "gpu/base/clock.h"

enum {
    ABSENCES_TO_LOSE = 2, // the driver may still be resetting the card at the first start after a fault
    FAILURES_TO_LOSE = 3, // a fault, and then two starts that fail
    LOOK_AGAIN_SECONDS_MAX = 60,
};

static bool keeps_files(const struct worker *worker)
{
    return worker->device.is_gpu && *worker->settings.state_folder;
}

static void store_strikes(struct worker *worker, const struct recovery *recovery)
{
    struct error error;
    WORKER_PUBLISH(worker, strikes, recovery->strikes);
    if (keeps_files(worker) &&
        !strikes_save(&recovery->strikes, worker->settings.state_folder, worker->device.uuid, &error))
        log_warning("%s: its strikes are not recorded, and a restart of adit will forget them: %s",
                    device_title(&worker->device).text, error.text);
}

static void clear_strikes(struct worker *worker, struct recovery *recovery)
{
    recovery->strikes = (struct strikes){0};
    store_strikes(worker, recovery);
}

// Returns whether a reload ended the wait.
static bool wait_until(struct worker *worker, double end)
{
    for (;;) {
        uint64_t generation = nonces_generation(worker->shared->nonces);
        if (worker_take_reload(worker))
            return true;
        if (worker->stopping || clock_now() >= end)
            return false;
        nonces_wait(worker->shared->nonces, generation, end - clock_now());
    }
}

static void sit_out(struct worker *worker, struct recovery *recovery, double end)
{
    bool is_benched = worker->stats.state == WORKER_BENCHED, reloaded = wait_until(worker, end);
    if (!is_benched || worker->stopping)
        return;
    worker_enter(worker, WORKER_STARTING, "it is no longer benched");
    if (reloaded)
        clear_strikes(worker, recovery);
    log_info("%s: %s, and starts again", device_title(&worker->device).text,
             reloaded ? "is freed by the reload" : "has sat out its time");
}

void recovery_begin(struct worker *worker, struct recovery *recovery)
{
    const struct strikes *strikes = &recovery->strikes;
    struct error error;
    if (keeps_files(worker) && !strikes_load(&recovery->strikes, worker->settings.state_folder,
                                             worker->device.uuid, time(NULL), &error))
        log_warning("%s: ignoring its record of faults: %s", worker->device.label, error.text);
    WORKER_PUBLISH(worker, strikes, *strikes);
    unsigned seconds = strikes_benched_seconds(strikes, time(NULL));
    if (!seconds)
        return;
    worker_enter(worker, WORKER_BENCHED, "%u faults in a row before adit started; a reload frees it",
                 strikes->in_a_row);
    log_warning("%s: benched for %s more, after %s", device_title(&worker->device).text,
                duration_text(seconds).text, worker->stats.reason);
    sit_out(worker, recovery, clock_now() + seconds);
}

static void strike(struct worker *worker, struct recovery *recovery, const struct error *error)
{
    struct device_title title = device_title(&worker->device);
    unsigned seconds = strikes_add(&recovery->strikes, time(NULL)), count = recovery->strikes.in_a_row;
    double end = clock_now() + seconds;
    recovery->seconds_at_strike = worker->stats.seconds;
    WORKER_PUBLISH(worker, strikes, recovery->strikes);
    log_error("%s has a fault: %s", title.text, error->text);
    if (count < STRIKES_TO_BENCH) {
        worker_enter(worker, WORKER_STARTING, "it had a fault: %s", error->text);
        log_warning("%s: strike %u of %d: it starts again in %u s", title.text, count, STRIKES_TO_BENCH,
                    seconds);
    } else {
        worker_enter(worker, WORKER_BENCHED, "%u faults in a row, and the last was: %s", count, error->text);
        log_warning(
            "%s: strike %u in a row: benched for %s, or until a reload. Take back any overclocking, and "
            "look for the driver's lines in `journalctl -k`",
            title.text, count, duration_text(seconds).text);
    }
    store_strikes(worker, recovery);
    if (++recovery->failures >= FAILURES_TO_LOSE)
        WORKER_PUBLISH(worker, is_past_help, true);
    sit_out(worker, recovery, end);
}

// No kernel ran, so this is no strike.
static void wait_for_card(struct worker *worker, struct recovery *recovery, const struct error *error)
{
    recovery->absences = LESSER(recovery->absences + 1, 16);
    if (recovery->absences < ABSENCES_TO_LOSE && worker->proxy->opening != OPENING_STUCK) {
        worker_enter(worker, WORKER_STARTING, "it could not be opened: %s", error->text);
    } else if (worker->stats.state != WORKER_LOST) {
        WORKER_PUBLISH(worker, is_past_help, true);
        log_error(
            "%s is lost: %s. A card that fell off the bus needs a reboot; `journalctl -k` has the driver's "
            "lines",
            device_title(&worker->device).text, error->text);
        worker_enter(worker, WORKER_LOST, "%s; it probably needs a reboot", error->text);
    }
    wait_until(worker, clock_now() + LESSER(1u << recovery->absences, (unsigned)LOOK_AGAIN_SECONDS_MAX));
}

void recovery_after_fault(struct worker *worker, struct recovery *recovery, const struct error *error)
{
    proxy_kill(worker->proxy);
    worker_end_process(worker);
    worker_take_reload(worker); // one that came before the fault must not free the card
    if (worker->proxy->opening == OPENING_NO_CARD || worker->proxy->opening == OPENING_STUCK) {
        wait_for_card(worker, recovery, error);
    } else {
        recovery->absences = 0;
        strike(worker, recovery, error);
    }
}

void recovery_note_ready(struct worker *worker, struct recovery *recovery)
{
    if (keeps_files(worker) && (!worker->stats.has_worked || worker->stats.is_past_help))
        card_lost_forget(worker->settings.state_folder, &worker->device);
    recovery->failures = recovery->absences = 0;
    WORKER_PUBLISH(worker, has_worked, true);
    WORKER_PUBLISH(worker, is_past_help, false);
}

void recovery_note_search(struct worker *worker, struct recovery *recovery)
{
    if (!strikes_are_forgiven(&recovery->strikes, worker->stats.seconds - recovery->seconds_at_strike))
        return;
    log_info("%s: has mined for an hour without a fault, and its strikes are forgiven", worker->device.label);
    clear_strikes(worker, recovery);
}
