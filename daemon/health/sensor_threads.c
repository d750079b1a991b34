#include "daemon/health/sensor_threads.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "daemon/system/thread.h"
#include "daemon/system/wait_clock.h"

enum { PAUSE_SECONDS_LEAST = 1, PAUSE_SECONDS_MOST = 5, STALE_SECONDS = 15 };

// A driver spins while it waits for a card's answer. Readings are spaced so as to take this part of a core.
static const double core_fraction = 0.003;

struct sensor_thread {
    const struct device *card;
    uv_thread_t thread;
    atomic_bool has_ended;

    uv_mutex_t lock; // guards the rest
    uv_cond_t stop_asked;
    bool stopping;
    struct sensor_sample latest;
    struct wait_clock since_answer;
};

static double thread_cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static void read_until_stopped(void *argument)
{
    struct sensor_thread *sensors = argument;
    double least_cost = INFINITY; // the first reading also loads the driver's library
    for (bool stopping = false, is_first = true; !stopping; is_first = false) {
        double used = thread_cpu_seconds();
        struct sensor_sample sample = {0};
        sample.failed = !sensors_read(sensors->card, &sample.reading, &sample.why);
        least_cost = fmin(least_cost, thread_cpu_seconds() - used);
        double pause = is_first ? 0 : fmin(least_cost / core_fraction, PAUSE_SECONDS_MOST);
        uv_mutex_lock(&sensors->lock);
        sensors->latest = sample;
        sensors->since_answer = (struct wait_clock){0};
        if (!sensors->stopping)
            wait_at_most(&sensors->stop_asked, &sensors->lock, fmax(pause, PAUSE_SECONDS_LEAST));
        stopping = sensors->stopping;
        uv_mutex_unlock(&sensors->lock);
    }
    sensors->has_ended = true;
}

struct sensor_thread *sensor_thread_start(const struct device *card)
{
    struct sensor_thread *sensors = must(calloc(1, sizeof *sensors));
    sensors->card = card;
    sensors->latest.reading = READING_UNKNOWN;
    lock_init(&sensors->lock, &sensors->stop_asked);
    thread_start(&sensors->thread, read_until_stopped, sensors);
    return sensors;
}

static struct sensor_sample failed_sample(const char *why)
{
    struct sensor_sample sample = {.reading = READING_UNKNOWN, .failed = true};
    fail(&sample.why, "%s", why);
    return sample;
}

struct sensor_sample sensor_thread_read(struct sensor_thread *sensors)
{
    if (!sensors)
        return failed_sample("adit reads only the temperatures of GPUs");
    uv_mutex_lock(&sensors->lock);
    struct sensor_sample sample = sensors->latest;
    bool is_stale = wait_clock_read(&sensors->since_answer) > STALE_SECONDS;
    uv_mutex_unlock(&sensors->lock);
    return is_stale ? failed_sample("its driver does not answer; a card that fell off the bus needs a reboot")
                    : sample;
}

void sensor_thread_ask_to_stop(struct sensor_thread *sensors)
{
    uv_mutex_lock(&sensors->lock);
    sensors->stopping = true;
    uv_cond_signal(&sensors->stop_asked);
    uv_mutex_unlock(&sensors->lock);
}

bool sensor_thread_has_ended(const struct sensor_thread *sensors)
{
    return sensors->has_ended;
}

void sensor_thread_destroy(struct sensor_thread *sensors)
{
    uv_thread_join(&sensors->thread);
    lock_destroy(&sensors->lock, &sensors->stop_asked);
    free(sensors);
}
