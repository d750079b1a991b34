#include "daemon/health/watchdog.h"

enum { SLOWDOWN_FACTOR = 10, PREPARING_PATIENCE = 5 };

// A longer gap between two calls means that the whole process stood still, as under SIGSTOP.
static const double gap_seconds_max = 1;

static bool check_progress(struct watchdog *watchdog, const struct worker_stats *stats, double elapsed,
                           double timeout, struct error *error)
{
    bool preparing = stats->state == WORKER_STARTING || stats->state == WORKER_PREPARING;
    bool silent = (preparing || stats->state == WORKER_MINING) && stats->steps == watchdog->steps;
    watchdog->steps = stats->steps;
    watchdog->silence = silent ? watchdog->silence + LESSER(elapsed, gap_seconds_max) : 0;
    return watchdog->silence < timeout * (preparing ? PREPARING_PATIENCE : 1) ||
           fail(error, "it hangs, having finished no work in %.0f s", watchdog->silence);
}

// Only the wait for the device counts against a card, so a busy host is not taken for a slow one.
static bool check_pace(struct watchdog *watchdog, const struct worker_stats *stats, double timeout,
                       struct error *error)
{
    if (stats->solvers != watchdog->solvers) {
        watchdog->solvers = stats->solvers;
        watchdog->window_start = (struct pace){0};
        watchdog->best_seconds = 0;
    }
    const struct pace *start = &watchdog->window_start, *now = &stats->pace;
    if (now->seconds - start->seconds < timeout)
        return true;
    double searches = (double)(now->searches - start->searches), best = watchdog->best_seconds;
    double seconds = (now->seconds - start->seconds) / searches;
    double device_seconds = (now->device_seconds - start->device_seconds) / searches;
    watchdog->window_start = *now;
    watchdog->best_seconds = best ? LESSER(best, seconds) : seconds;
    return !best || device_seconds < SLOWDOWN_FACTOR * best ||
           fail(error, "it crawls at %.1f%% of its earlier speed", 100 * best / seconds);
}

bool watchdog_check(struct watchdog *watchdog, const struct worker_stats *stats, double elapsed,
                    double timeout, struct error *error)
{
    return check_progress(watchdog, stats, elapsed, timeout, error) &&
           check_pace(watchdog, stats, timeout, error);
}
