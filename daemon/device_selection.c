#include "daemon/device_selection.h"

#include <pthread.h>
#include <string.h>
#include <time.h>
#include <uv.h>

#include "daemon/commands/commands.h"
#include "daemon/health/strikes.h"
#include "daemon/status/format.h"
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

size_t devices_wait_for_gpus(double seconds, const struct device **gpus, struct error *error)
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

struct device devices_cpu(unsigned threads)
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

size_t devices_gpus(const struct config *config, const struct device **gpus, struct error *error)
{
    return devices_wait_for_gpus(GREATER(config->gpu_timeout, DRIVER_SECONDS), gpus, error);
}

static bool is_chosen(const struct device_choice *choice, const struct device *gpu, size_t place)
{
    if (choice->kind == CHOICE_NUMBER)
        return choice->number == place;
    if (choice->kind == CHOICE_PCI)
        return strcasecmp(choice->id, gpu->pci) == 0;
    return strncasecmp(choice->id, gpu->uuid, strlen(choice->id)) == 0;
}

// Where there is no such card, `device` becomes a slot that names it.
static int find_gpu(const struct config *config, const struct device_choice *choice, struct device *device,
                    struct error *error)
{
    const struct device *gpus;
    size_t count = devices_gpus(config, &gpus, error), matches = 0;
    for (size_t place = 0; place < count; place++)
        if (is_chosen(choice, &gpus[place], place) && matches++ == 0)
            *device = gpus[place];
    if (matches > 1)
        fail(error, "%s is the start of %zu cards' UUIDs: give more of it", choice->id, matches);
    if (matches)
        return matches == 1 ? EXIT_DONE : EXIT_USAGE;

    *device = (struct device){.is_gpu = true, .label = "missing"};
    if (choice->kind == CHOICE_NUMBER)
        snprintf(device->label, sizeof device->label, "gpu%u", choice->number);
    if (choice->kind == CHOICE_PCI)
        snprintf(device->pci, sizeof device->pci, "%.15s", choice->id);
    snprintf(device->name, sizeof device->name, "%s",
             choice->kind == CHOICE_NUMBER ? device->label : choice->id);
    if (count)
        fail(error, "found %zu GPU%s; %s is needed and is not among them: `adit devices` lists them", count,
             count == 1 ? "" : "s", device->name);
    return EXIT_DEVICE;
}

static void number_repeats(struct device_list *list)
{
    for (size_t i = list->count; i-- > 1;) {
        struct device *device = &list->devices[i];
        unsigned earlier = 0;
        for (size_t other = 0; other < i; other++)
            earlier += strcmp(list->devices[other].label, device->label) == 0;
        if (earlier)
            text_append(device->label, sizeof device->label, ".%u", earlier);
    }
}

static int check_solvers(const struct config *config, const struct algo *algo, struct error *error)
{
    char layouts[256] = "";
    for (const struct solver_kind *kind = NULL; (kind = solver_next_kind(algo, true, kind));)
        text_append(layouts, sizeof layouts, "%s%s", *layouts ? " " : "", kind->layout);
    if (!*layouts) {
        fail(error, "%s has no solver for a GPU: use -d cpu", algo->name);
        return EXIT_DEVICE;
    }
    if (*config->layout && !is_one_of(config->layout, layouts)) {
        fail(error, "--layout: %s has no layout \"%s\"; it has: %s", algo->name, config->layout, layouts);
        return EXIT_USAGE;
    }
    return EXIT_DONE;
}

static void keep_slot_if_gone(void *context, const char *uuid)
{
    struct device_list *list = context;
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->devices[i].uuid, uuid) == 0)
            return;
    if (list->count == DEVICES_MAX)
        return;
    list->missing[list->count] = true;
    struct device *slot = &list->devices[list->count++];
    *slot = (struct device){.is_gpu = true, .label = "missing"};
    snprintf(slot->name, sizeof slot->name, "%s", uuid);
    snprintf(slot->uuid, sizeof slot->uuid, "%s", uuid);
}

static int list_every_gpu(const struct config *config, struct device_list *list, struct error *error)
{
    const struct device *gpus;
    list->count = devices_gpus(config, &gpus, error);
    memcpy(list->devices, gpus, list->count * sizeof *gpus);
    if (!list->count)
        return EXIT_DEVICE;
    // A card that faulted since the boot and is not listed has fallen off the bus.
    double uptime;
    if (config->command == COMMAND_MINE && uv_uptime(&uptime) == 0)
        strikes_find_since(config->state_dir, time(NULL) - (int64_t)uptime, time(NULL), keep_slot_if_gone,
                           list);
    return EXIT_DONE;
}

static int list_choices(const struct config *config, struct device_list *list, struct error *error)
{
    size_t missing = 0;
    list->count = config->device_count;
    for (size_t i = 0; i < list->count; i++) {
        const struct device_choice *choice = &config->devices[i];
        if (choice->kind == CHOICE_CPU) {
            list->devices[i] = devices_cpu(choice->number);
            continue;
        }
        int status = find_gpu(config, choice, &list->devices[i], error);
        list->missing[i] =
            status == EXIT_DEVICE && config->command == COMMAND_MINE && ++missing < list->count;
        if (status != EXIT_DONE && !list->missing[i])
            return status;
    }
    return EXIT_DONE;
}

int devices_choose(const struct config *config, const struct algo *algo, struct device_list *list,
                   struct error *error)
{
    memset(list, 0, sizeof *list);
    int status =
        config->device_count ? list_choices(config, list, error) : list_every_gpu(config, list, error);
    number_repeats(list);
    return status == EXIT_DONE && algo && devices_have_gpu(list) ? check_solvers(config, algo, error)
                                                                 : status;
}

bool devices_have_gpu(const struct device_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->devices[i].is_gpu && !list->missing[i])
            return true;
    return false;
}

double devices_rough_rate(const struct device_list *list, const struct algo *algo)
{
    return devices_have_gpu(list) ? algo->rough_rate.gpu : algo->rough_rate.cpu;
}

struct device_title device_title(const struct device *device)
{
    struct device_title title;
    snprintf(title.text, sizeof title.text, *device->pci ? "%s (%s)" : "%s", device->label, device->pci);
    return title;
}
