#include "daemon/workers/worker_thread.h"

#include <stdarg.h>

#include "gpu/base/clock.h"

// The lock is held.
static double count_time(struct worker *worker)
{
    double now = clock_now(), elapsed = now - worker->counted_until;
    worker->counted_until = now;
    if (worker->stats.state == WORKER_MINING)
        worker->stats.seconds += elapsed;
    return elapsed;
}

static void set_state(struct worker *worker, enum worker_state state, double refused_job, const char *reason)
{
    uv_mutex_lock(&worker->lock);
    count_time(worker);
    worker->stats.state = state;
    worker->stats.refused_job = refused_job;
    snprintf(worker->stats.reason, REASON_SIZE, "%.*s", REASON_SIZE - 1, reason);
    uv_mutex_unlock(&worker->lock);
}

void worker_enter(struct worker *worker, enum worker_state state, const char *reason_format, ...)
{
    char reason[REASON_SIZE];
    va_list arguments;
    va_start(arguments, reason_format);
    vsnprintf(reason, sizeof reason, reason_format, arguments);
    va_end(arguments);
    set_state(worker, state, 0, reason);
}

void worker_enter_unusable(struct worker *worker, double refused_job, const char *reason)
{
    set_state(worker, WORKER_UNUSABLE, refused_job, reason);
}

double worker_count_search(struct worker *worker, uint32_t nonces, const struct check_result *checked)
{
    uv_mutex_lock(&worker->lock);
    double elapsed = count_time(worker);
    worker->stats.nonces += nonces;
    worker->stats.solutions += checked->valid;
    worker->stats.invalid += checked->invalid;
    uv_mutex_unlock(&worker->lock);
    return elapsed;
}

void worker_drop_solver(struct worker *worker)
{
    searcher_drop_solver(worker->searcher);
    WORKER_PUBLISH(worker, memory_bytes, 0);
}

void worker_end_process(struct worker *worker)
{
    worker_drop_solver(worker);
    proxy_close(worker->proxy);
    worker->tested = NULL;
}

bool worker_take_reload(struct worker *worker)
{
    if (!worker->reloaded)
        return false;
    uv_mutex_lock(&worker->lock);
    bool restarts = worker->interrupted;
    bool takes = !worker->stopping && !(restarts && worker->searcher->in_flight);
    if (takes) {
        worker->settings = worker->newest_settings;
        worker->reloaded = worker->interrupted = false;
        if (restarts || worker->stats.state > WORKER_HOT) {
            count_time(worker);
            worker->stats.state = WORKER_STARTING;
            snprintf(worker->stats.reason, REASON_SIZE, "the settings were reloaded");
        }
    }
    uv_mutex_unlock(&worker->lock);
    solver_settings_apply(&worker->settings.solver, &worker->searcher->setup);
    worker->proxy->timeout = worker->settings.gpu_timeout;
    if (takes && restarts)
        worker_end_process(worker);
    return takes;
}
