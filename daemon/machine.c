#include "daemon/machine.h"

#include <pthread.h>
#include <stdio.h>

#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

// The survey's thread owns the last three until `done`; then they never change.
static struct {
    uv_mutex_t lock;
    uv_cond_t ended;
    double began;
    bool done;
    struct device gpus[DEVICES_MAX];
    size_t count;
    struct error error;
} survey;

static void ask_the_driver(void *unused)
{
    (void)unused;
    fail(&survey.error, "found no GPU; one is needed: check nvidia-smi");
    if (!gpus_list(survey.gpus, &survey.count, &survey.error))
        survey.count = 0;
    uv_mutex_lock(&survey.lock);
    survey.done = true;
    uv_cond_broadcast(&survey.ended);
    uv_mutex_unlock(&survey.lock);
}

static void begin_survey(void)
{
    uv_thread_t thread;
    survey.began = clock_now();
    lock_init(&survey.lock, &survey.ended);
    thread_start(&thread, ask_the_driver, NULL);
    pthread_detach(thread);
}

size_t machine_gpus(double seconds, const struct device **gpus, struct error *error)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, begin_survey);
    double end = survey.began + seconds;
    uv_mutex_lock(&survey.lock);
    while (!survey.done && clock_now() < end)
        wait_at_most(&survey.ended, &survey.lock, end - clock_now());
    bool done = survey.done;
    uv_mutex_unlock(&survey.lock);

    *gpus = survey.gpus;
    if (!done) {
        fail(error,
             "found a driver that has not listed its cards in %g s; if nvidia-smi hangs too, a card fell off "
             "the bus and the rig needs a reboot; if it is only slow, raise --gpu-timeout",
             seconds);
        return 0;
    }
    *error = survey.error;
    return survey.count;
}

struct device machine_cpu(unsigned threads)
{
    struct device cpu = {.label = "cpu", .threads = threads ? threads : uv_available_parallelism()};
    uv_cpu_info_t *cores = NULL;
    int count = 0;
    uv_cpu_info(&cores, &count);
    snprintf(cpu.name, sizeof cpu.name, "%s, %u thread%s", count ? cores[0].model : "CPU", cpu.threads,
             cpu.threads == 1 ? "" : "s");
    uv_free_cpu_info(cores, count);
    cpu.memory_bytes = uv_get_total_memory();
    return cpu;
}
