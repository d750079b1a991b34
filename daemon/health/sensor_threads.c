#include "daemon/health/sensor_threads.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { READ_EVERY_SECONDS = 1, STALE_SECONDS = 10 };

static const struct gauge blank = {.reading = {NAN, NAN, NAN}};

struct reader {
    struct gauges *gauges;
    const struct device *device; // NULL where there is nothing to read
    uv_thread_t thread;
    struct gauge latest;
    double answered;
};

struct gauges {
    uv_mutex_t opening; // held while the first reader loads NVML
    bool tried;
    struct sensors *sensors;
    struct error open_error;

    uv_mutex_t lock; // of the rest
    uv_cond_t stop_asked;
    bool stopping;
    struct reader readers[DEVICES_MAX];
};

static struct gauge take_reading(struct gauges *gauges, const struct device *device)
{
    uv_mutex_lock(&gauges->opening);
    if (!gauges->tried)
        gauges->sensors = sensors_open(&gauges->open_error);
    gauges->tried = true;
    uv_mutex_unlock(&gauges->opening);

    struct gauge gauge = blank;
    gauge.why = gauges->open_error;
    gauge.failed = !gauges->sensors || !sensors_read(gauges->sensors, device, &gauge.reading, &gauge.why);
    return gauge;
}

static void read_until_stopped(void *argument)
{
    struct reader *reader = argument;
    struct gauges *gauges = reader->gauges;
    for (bool stopping = false; !stopping;) {
        struct gauge gauge = take_reading(gauges, reader->device);
        uv_mutex_lock(&gauges->lock);
        reader->latest = gauge;
        reader->answered = clock_now();
        if (!gauges->stopping)
            wait_at_most(&gauges->stop_asked, &gauges->lock, READ_EVERY_SECONDS);
        stopping = gauges->stopping;
        uv_mutex_unlock(&gauges->lock);
    }
}

struct gauges *gauges_start(const struct device_list *list)
{
    struct gauges *gauges = must(calloc(1, sizeof *gauges));
    lock_init(&gauges->lock, &gauges->stop_asked);
    uv_mutex_init(&gauges->opening);
    for (size_t i = 0; i < list->count; i++) {
        struct reader *reader = &gauges->readers[i];
        *reader = (struct reader){.gauges = gauges, .latest = blank, .answered = clock_now()};
        if (list->devices[i].is_gpu && !list->missing[i]) {
            reader->device = &list->devices[i];
            thread_start(&reader->thread, read_until_stopped, reader);
        } else if (!list->devices[i].is_gpu) {
            reader->latest.failed = true;
            fail(&reader->latest.why, "adit reads only the temperatures of GPUs");
        }
    }
    return gauges;
}

struct gauge gauges_read(struct gauges *gauges, size_t device)
{
    const struct reader *reader = &gauges->readers[device];
    uv_mutex_lock(&gauges->lock);
    struct gauge gauge = reader->latest;
    bool stale = reader->device && clock_now() - reader->answered > STALE_SECONDS;
    uv_mutex_unlock(&gauges->lock);
    if (stale) {
        gauge = blank;
        gauge.failed = true;
        fail(&gauge.why, "NVML does not answer; a card that fell off the bus needs a reboot");
    }
    return gauge;
}

void gauges_stop(struct gauges *gauges)
{
    uv_mutex_lock(&gauges->lock);
    gauges->stopping = true;
    uv_cond_broadcast(&gauges->stop_asked);
    uv_mutex_unlock(&gauges->lock);
    for (size_t i = 0; i < DEVICES_MAX; i++)
        if (gauges->readers[i].device)
            uv_thread_join(&gauges->readers[i].thread);
    sensors_close(gauges->sensors);
    uv_mutex_destroy(&gauges->opening);
    lock_destroy(&gauges->lock, &gauges->stop_asked);
    free(gauges);
}
