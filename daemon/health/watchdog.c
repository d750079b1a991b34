#include "daemon/health/watchdog.h"

enum { CRAWL_FACTOR = 10, PREPARING_PATIENCE = 5 };

// A longer gap between two calls means that the whole process stood still, as under SIGSTOP.
static const double gap_seconds_max = 1;

static bool check_progress(struct watchdog *watchdog, const struct tally *tally, double elapsed,
                           double timeout, struct error *error)
{
    bool preparing = tally->state == WORKER_STARTING || tally->state == WORKER_PREPARING;
    bool silent = (preparing || tally->state == WORKER_MINING) && tally->steps == watchdog->steps;
    watchdog->steps = tally->steps;
    watchdog->silence = silent ? watchdog->silence + LESSER(elapsed, gap_seconds_max) : 0;
    return watchdog->silence < timeout * (preparing ? PREPARING_PATIENCE : 1) ||
           fail(error, "it hangs, having finished no work in %.0f s", watchdog->silence);
}

// Only the wait for the device counts against a card, so a busy host is not taken for a slow one.
static bool check_pace(struct watchdog *watchdog, const struct tally *tally, double timeout,
                       struct error *error)
{
    if (tally->solvers != watchdog->solvers) {
        watchdog->solvers = tally->solvers;
        watchdog->window_start = (struct pace){0};
        watchdog->best_seconds = 0;
    }
    const struct pace *start = &watchdog->window_start, *now = &tally->pace;
    if (now->seconds - start->seconds < timeout)
        return true;
    double searches = (double)(now->searches - start->searches), best = watchdog->best_seconds;
    double seconds = (now->seconds - start->seconds) / searches;
    double device_seconds = (now->device_seconds - start->device_seconds) / searches;
    watchdog->window_start = *now;
    watchdog->best_seconds = best ? LESSER(best, seconds) : seconds;
    return !best || device_seconds < CRAWL_FACTOR * best ||
           fail(error, "it crawls at %.1f%% of its earlier speed", 100 * best / seconds);
}

bool watchdog_check(struct watchdog *watchdog, const struct tally *tally, double elapsed, double timeout,
                    struct error *error)
{
    return check_progress(watchdog, tally, elapsed, timeout, error) &&
           check_pace(watchdog, tally, timeout, error);
}
