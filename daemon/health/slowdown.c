#include "daemon/health/slowdown.h"

#include <math.h>
#include <string.h>

enum { SLOWDOWN_FACTOR = 10, SEARCHES_A_WINDOW_LEAST = 4 };

static const double twin_fraction_least = 0.5;

// Only the device's own time counts against it, so that a busy host is not taken for a slow card. One search
// fills a quarter of a window at most, so that a process that stood still is not taken for one either.
bool slowdown_check(struct slowdown *slowdown, double seconds, double device_seconds, double window,
                    struct error *error)
{
    slowdown->searches++;
    slowdown->seconds += fmin(seconds, window / SEARCHES_A_WINDOW_LEAST);
    slowdown->device_seconds += fmin(device_seconds, window / SEARCHES_A_WINDOW_LEAST);
    if (slowdown->seconds < window)
        return true;
    double best = slowdown->best_seconds, mean = slowdown->seconds / slowdown->searches;
    bool is_slow = best && slowdown->device_seconds / slowdown->searches >= SLOWDOWN_FACTOR * best;
    *slowdown = (struct slowdown){.best_seconds = best ? fmin(best, mean) : mean};
    return !is_slow || fail_as(error, ERROR_DEVICE_LOST, "it slowed down to %.1f%% of its earlier speed",
                               100 * best / mean);
}

void recent_speed_update(struct recent_speed *speed, const struct algo *algo, uint64_t nonces, double seconds,
                         double window)
{
    if (algo != speed->algo) {
        speed->algo = algo;
        speed->latest = speed->earlier = 0;
    } else if (seconds >= speed->start_seconds + window && nonces > speed->start_nonces) {
        speed->earlier = speed->latest;
        speed->latest = (double)(nonces - speed->start_nonces) / (seconds - speed->start_seconds);
    } else {
        return;
    }
    speed->start_nonces = nonces;
    speed->start_seconds = seconds;
}

// The sum over the card's workers of the one window that `choose` picks; NAN unless each has two.
static double card_speed(const struct recent_speed *speeds, size_t count, const struct device *card,
                         double (*choose)(double, double))
{
    double sum = 0;
    for (const struct recent_speed *speed = speeds; speed < speeds + count; speed++)
        if (strcmp(speed->device->uuid, card->uuid) == 0)
            sum += speed->algo && speed->earlier ? choose(speed->latest, speed->earlier) : NAN;
    return sum;
}

// The card's better window is set against its twins' worse, so that one stall raises no alarm.
const struct device *slowdown_faster_twin(const struct recent_speed *speeds, size_t count, size_t own,
                                          double *fraction)
{
    const struct device *card = speeds[own].device, *fastest = NULL;
    double best = 0;
    for (const struct recent_speed *other = speeds; card->is_gpu && other < speeds + count; other++) {
        if (other->algo != speeds[own].algo || strcmp(other->device->name, card->name) != 0 ||
            other->device->memory_bytes != card->memory_bytes)
            continue;
        double speed = card_speed(speeds, count, other->device, fmin);
        if (speed > best) {
            best = speed;
            fastest = other->device;
        }
    }
    *fraction = fastest ? card_speed(speeds, count, card, fmax) / best : NAN;
    return *fraction < twin_fraction_least ? fastest : NULL;
}
