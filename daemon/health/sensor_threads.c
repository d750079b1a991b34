#include "daemon/health/sensor_threads.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { READ_EVERY_SECONDS = 1, STALE_SECONDS = 10 };

static const struct sensor_sample blank = {.reading = {NAN, NAN, NAN, NAN, NAN}};

struct reader {
    struct sensor_threads *threads;
    const struct device *device; // NULL where there is nothing to read
    uv_thread_t thread;
    struct sensor_sample latest;
    double answered;
};

struct sensor_threads {
    uv_mutex_t lock; // of the rest
    uv_cond_t stop_asked;
    bool stopping;
    struct reader readers[DEVICES_MAX];
};

static void read_until_stopped(void *argument)
{
    struct reader *reader = argument;
    struct sensor_threads *threads = reader->threads;
    for (bool stopping = false; !stopping;) {
        struct sensor_sample sample = blank;
        sample.failed = !sensors_read(reader->device, &sample.reading, &sample.why);
        uv_mutex_lock(&threads->lock);
        reader->latest = sample;
        reader->answered = clock_now();
        if (!threads->stopping)
            wait_at_most(&threads->stop_asked, &threads->lock, READ_EVERY_SECONDS);
        stopping = threads->stopping;
        uv_mutex_unlock(&threads->lock);
    }
}

struct sensor_threads *sensor_threads_start(const struct device_list *list)
{
    struct sensor_threads *threads = must(calloc(1, sizeof *threads));
    lock_init(&threads->lock, &threads->stop_asked);
    for (size_t i = 0; i < list->count; i++) {
        struct reader *reader = &threads->readers[i];
        *reader = (struct reader){.threads = threads, .latest = blank, .answered = clock_now()};
        if (list->devices[i].is_gpu && !list->missing[i]) {
            reader->device = &list->devices[i];
            thread_start(&reader->thread, read_until_stopped, reader);
        } else if (!list->devices[i].is_gpu) {
            reader->latest.failed = true;
            fail(&reader->latest.why, "adit reads only the temperatures of GPUs");
        }
    }
    return threads;
}

struct sensor_sample sensor_threads_read(struct sensor_threads *threads, size_t device)
{
    const struct reader *reader = &threads->readers[device];
    uv_mutex_lock(&threads->lock);
    struct sensor_sample sample = reader->latest;
    bool stale = reader->device && clock_now() - reader->answered > STALE_SECONDS;
    uv_mutex_unlock(&threads->lock);
    if (stale) {
        sample = blank;
        sample.failed = true;
        fail(&sample.why, "its driver does not answer; a card that fell off the bus needs a reboot");
    }
    return sample;
}

void sensor_threads_stop(struct sensor_threads *threads)
{
    uv_mutex_lock(&threads->lock);
    threads->stopping = true;
    uv_cond_broadcast(&threads->stop_asked);
    uv_mutex_unlock(&threads->lock);
    for (size_t i = 0; i < DEVICES_MAX; i++)
        if (threads->readers[i].device)
            uv_thread_join(&threads->readers[i].thread);
    lock_destroy(&threads->lock, &threads->stop_asked);
    free(threads);
}
