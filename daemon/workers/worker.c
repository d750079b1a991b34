#include "daemon/workers/worker.h"

#include <stdlib.h>

#include "daemon/system/log.h"
#include "daemon/system/thread.h"
#include "daemon/workers/worker_setup.h"
#include "gpu/base/clock.h"

static bool is_cancelled(void *context)
{
    struct worker *worker = context;
    const struct job *job = worker->cancellable_job;
    return worker->interrupted || (job && job->withdrawn) || worker_setup_is_outdated(worker);
}

static void say(void *context, const char *text)
{
    const struct worker *worker = context;
    log_info("%s: %s", worker->device.label, text);
}

static void run(void *argument)
{
    struct worker *worker = argument;
    struct solver_setup setup = {
        .device = &worker->device, .cancelled = is_cancelled, .say = say, .context = worker};
    solver_settings_apply(&worker->settings.solver, &setup);
    worker->searcher = searcher_create(&setup, worker->shared->datasets);
    worker->proxy = proxy_attach(worker->searcher, worker->settings.gpu_timeout, &worker->interrupted);

    worker->shared->routine(worker);
    if (worker->stats.state == WORKER_MINING)
        worker_enter(worker, WORKER_WAITING, "it has stopped");
    WORKER_PUBLISH(worker, has_stopped, true);

    proxy_destroy(worker->proxy, worker->searcher);
    searcher_destroy(worker->searcher);
    WORKER_PUBLISH(worker, has_ended, true);
}

struct worker *worker_start(const struct worker_shared *shared, const struct device *device, unsigned id,
                            const struct worker_settings *settings)
{
    struct worker *worker = must(calloc(1, sizeof *worker));
    worker->shared = shared;
    worker->device = *device;
    worker->id = id;
    worker->settings = worker->newest_settings = *settings;
    worker->stats =
        (struct worker_stats){.state = WORKER_STARTING, .reason = "its solver process is starting"};
    must_make("a lock", uv_mutex_init(&worker->lock));
    thread_start(&worker->thread, run, worker);
    return worker;
}

struct worker_stats worker_get_stats(struct worker *worker)
{
    uv_mutex_lock(&worker->lock);
    struct worker_stats stats = worker->stats;
    if (stats.state == WORKER_MINING)
        stats.seconds += clock_now() - worker->counted_until;
    // The device is about to be tried again, so the supervisor must not count it as out.
    if (worker->reloaded && stats.state > WORKER_HOT)
        stats.state = WORKER_STARTING;
    uv_mutex_unlock(&worker->lock);
    return stats;
}

void worker_reconfigure(struct worker *worker, const struct worker_settings *settings)
{
    uv_mutex_lock(&worker->lock);
    const struct worker_settings *old = &worker->newest_settings;
    if (settings->algo != old->algo || !solver_settings_equal(&settings->solver, &old->solver))
        worker->interrupted = true;
    worker->newest_settings = *settings;
    worker->reloaded = true;
    uv_mutex_unlock(&worker->lock);
    nonces_wake(worker->shared->nonces);
}

void worker_set_hot(struct worker *worker, bool hot)
{
    if (atomic_exchange(&worker->hot, hot) != hot)
        nonces_wake(worker->shared->nonces);
}

void worker_ask_to_stop(struct worker *worker)
{
    uv_mutex_lock(&worker->lock);
    worker->stopping = worker->interrupted = true;
    uv_mutex_unlock(&worker->lock);
    nonces_wake(worker->shared->nonces);
}

void worker_destroy(struct worker *worker)
{
    uv_thread_join(&worker->thread);
    uv_mutex_destroy(&worker->lock);
    free(worker);
}
