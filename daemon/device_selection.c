#include "daemon/device_selection.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "daemon/health/card_files.h"
#include "daemon/health/card_memory.h"
#include "daemon/solver_process/gpu_listing.h"
#include "daemon/status/format.h"
#include "daemon/system/exit_status.h"
#include "daemon/system/log.h"
#include "gpu/runtime/sysfs.h"

static unsigned allowed_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (unsigned)CPU_COUNT(&cores) : 1;
}

struct device devices_cpu(unsigned threads)
{
    struct device cpu = {.label = "cpu", .threads = threads ? threads : allowed_cores()};
    uv_cpu_info_t *cores = NULL;
    int count = 0;
    uv_cpu_info(&cores, &count);
    snprintf(cpu.name, sizeof cpu.name, "%s, %u thread%s", count ? cores[0].model : "CPU", cpu.threads,
             cpu.threads == 1 ? "" : "s");
    uv_free_cpu_info(cores, count);
    cpu.memory_bytes = uv_get_total_memory();
    return cpu;
}

bool devices_list_gpus(const struct config *config, struct device_list *gpus, struct error *error)
{
    bool any = gpu_listing_make(gpus, GREATER(config->gpu_timeout, DRIVER_SECONDS), error);
    card_memory_recall(config->state_dir, gpus);
    return any;
}

// For a card that was named, but is neither there nor remembered.
static void add_unknown(struct device_list *list, const struct device_choice *choice)
{
    struct device card = {.is_gpu = true, .label = "missing"};
    if (choice->kind == CHOICE_NUMBER)
        snprintf(card.label, sizeof card.label, "gpu%u", choice->number);
    if (choice->kind == CHOICE_PCI)
        snprintf(card.pci, sizeof card.pci, "%.15s", choice->id);
    snprintf(card.name, sizeof card.name, "%s", choice->kind == CHOICE_NUMBER ? card.label : choice->id);
    device_list_add(
        list, &card,
        "it is not there, and a card that fell off the bus needs a reboot; or else check --devices "
        "against `adit devices`");
}

static bool add_chosen_gpu(struct device_list *list, const struct device_list *gpus,
                           const struct device_choice *choice, struct error *error)
{
    size_t matches = 0;
    for (size_t place = 0; place < gpus->count; place++)
        if (device_choice_matches(choice, &gpus->devices[place]) && matches++ == 0)
            device_list_copy(list, gpus, place);
    if (!matches)
        add_unknown(list, choice);
    return matches <= 1 ||
           fail(error, "%s is the start of %zu cards' UUIDs: give more of it", choice->id, matches);
}

static bool is_listed(const struct device_list *list, const struct device *gpu)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->devices[i].label, gpu->label) == 0)
            return true;
    return false;
}

// A config that a farm shares may name a model that this rig does not have, so that is no missing card.
static void add_group(struct device_list *list, const struct device_list *gpus,
                      const struct device_choice *choice)
{
    size_t matches = 0;
    for (size_t place = 0; place < gpus->count; place++)
        if (device_choice_matches(choice, &gpus->devices[place])) {
            matches++;
            if (!is_listed(list, &gpus->devices[place]))
                device_list_copy(list, gpus, place);
        }
    if (!matches && gpus->count)
        log_warning("--devices: %s matches no card of this rig", choice->id);
}

// A GPU that is part of the CPU is too weak to be worth its heat, so it mines only where it is named or
// alone.
static void add_every_gpu(struct device_list *list, const struct device_list *gpus)
{
    bool has_card = false;
    for (size_t place = 0; place < gpus->count; place++)
        has_card |= !gpus->devices[place].is_integrated;
    for (size_t place = 0; place < gpus->count; place++)
        if (!has_card || !gpus->devices[place].is_integrated)
            device_list_copy(list, gpus, place);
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

static int check_solvers(const struct config *config, const struct algo *algo, const struct device_list *list,
                         struct error *error)
{
    char layouts[256] = "";
    for (const struct solver_kind *kind = NULL; (kind = solver_next_kind(algo, true, kind));)
        text_append(layouts, sizeof layouts, "%s%s", *layouts ? " " : "", kind->layout);
    if (!*layouts) {
        fail(error, "%s has no solver for a GPU: use -d cpu", algo->name);
        return EXIT_DEVICE;
    }
    for (const struct device *device = list->devices; device < list->devices + list->count; device++) {
        struct card_settings card = card_settings_for(config, device);
        if (*card.layout && !is_one_of(card.layout, layouts)) {
            fail(error, "--layout of %s: %s has no layout \"%s\"; it has: %s", device->label, algo->name,
                 card.layout, layouts);
            return EXIT_USAGE;
        }
    }
    return EXIT_DONE;
}

static bool wants_gpu(const struct config *config)
{
    for (size_t i = 0; i < config->device_count; i++)
        if (config->devices[i].kind != CHOICE_CPU)
            return true;
    return config->device_count == 0;
}

static size_t count_present(const struct device_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++)
        count += !list->missing[i];
    return count;
}

// Where no GPU is there, `error` already has the listing's own reason.
static int fail_for_missing(const struct device_list *list, const struct device_list *gpus,
                            struct error *error)
{
    size_t place = 0, found = count_present(gpus);
    while (place < list->count && !list->missing[place])
        place++;
    if (found && place < list->count) {
        const struct device *card = &list->devices[place];
        fail(error, "found %zu GPU%s; %s is needed and is not among them: %s", found, found == 1 ? "" : "s",
             gpu_number(card, &(unsigned){0}) ? card->label : card->name, list->reasons[place]);
    } else if (found) {
        fail(error,
             "found %zu GPU%s, but none that --devices names; `adit devices` lists their models and sizes",
             found, found == 1 ? "" : "s");
    }
    return EXIT_DEVICE;
}

// Fills in both lists, each with its missing cards.
static int choose(const struct config *config, const struct algo *algo, struct device_list *gpus,
                  struct device_list *list, struct error *error)
{
    list->count = gpus->count = 0;
    if (wants_gpu(config))
        devices_list_gpus(config, gpus, error);
    if (!config->device_count)
        add_every_gpu(list, gpus);
    for (const struct device_choice *choice = config->devices;
         choice < config->devices + config->device_count; choice++)
        if (choice->kind == CHOICE_CPU) {
            struct device cpu = devices_cpu(choice->number);
            device_list_add(list, &cpu, NULL);
        } else if (device_choice_is_group(choice)) {
            add_group(list, gpus, choice);
        } else if (!add_chosen_gpu(list, gpus, choice, error)) {
            return EXIT_USAGE;
        }
    number_repeats(list);
    if (!count_present(list))
        return fail_for_missing(list, gpus, error);
    char warning[WARNING_SIZE];
    if (!cards_check(config, gpus->devices, gpus->count, warning, error))
        return EXIT_USAGE;
    if (*warning)
        log_warning("%s", warning);
    return algo && devices_have_gpu(list) ? check_solvers(config, algo, list, error) : EXIT_DONE;
}

static void leave_out_missing(struct device_list *list)
{
    size_t count = list->count;
    list->count = 0;
    for (size_t i = 0; i < count; i++)
        if (list->missing[i])
            log_warning("%s is left out: %s", device_title(&list->devices[i]).text, list->reasons[i]);
        else
            device_list_add(list, &list->devices[i], NULL);
}

int devices_choose(const struct config *config, const struct algo *algo, struct device_list *list,
                   struct error *error)
{
    struct device_list *gpus = must(malloc(sizeof *gpus));
    int status = choose(config, algo, gpus, list, error);
    if (status == EXIT_DONE && config->device_count && count_present(list) < list->count)
        status = fail_for_missing(list, gpus, error);
    if (status == EXIT_DONE)
        leave_out_missing(list);
    free(gpus);
    return status;
}

int devices_choose_for_tuning(const struct config *config, struct device_list *list, struct error *error)
{
    struct device_list *gpus = must(malloc(sizeof *gpus));
    struct config *own = memcpy(must(malloc(sizeof *own)), config, sizeof *own);
    snprintf(own->state_dir, sizeof own->state_dir, "%s" TUNING_STATE_FOLDER, system_root());
    int status = choose(own, NULL, gpus, list, error);
    if (gpus->count && state_folder_prepare(own->state_dir, &(struct error){0}))
        card_memory_store(own->state_dir, gpus);
    free(own);
    free(gpus);
    return status;
}

int devices_choose_for_mining(const struct config *config, struct device_list *list, struct error *error)
{
    struct device_list *gpus = must(malloc(sizeof *gpus));
    struct error unwritable;
    int status = choose(config, config->stratum.algo, gpus, list, error);
    if (status == EXIT_DONE && devices_have_gpu(list)) {
        if (state_folder_prepare(config->state_dir, &unwritable))
            card_memory_store(config->state_dir, gpus);
        else
            log_warning("a restart will forget the cards and their faults: %s; see --state-dir",
                        unwritable.text);
    }
    free(gpus);
    return status;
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
