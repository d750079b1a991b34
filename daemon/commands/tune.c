// `adit tune apply` sets the cards' power limits, clocks and fans, and `adit tune reset` restores them. It
// runs as root, so it reads nothing that the miner's user can write: neither that user's state folder, nor a
// config file that is open to it.
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/commands/commands.h"
#include "daemon/device_selection.h"
#include "daemon/reload_socket.h"
#include "daemon/system/log.h"
#include "daemon/tuning/card_tuning.h"
#include "daemon/tuning/plan.h"

// The person who typed `sudo adit tune` is trusted as root is.
static bool is_root_or_sudoer(unsigned id, const char *variable)
{
    const char *sudoer = getenv(variable);
    return id == 0 || (sudoer && strtoul(sudoer, NULL, 10) == id);
}

// In a folder with the sticky bit, such as /tmp, nobody can replace another's file.
static bool others_can_write(const struct stat *status)
{
    bool is_sticky = S_ISDIR(status->st_mode) && (status->st_mode & S_ISVTX);
    bool group_writes = (status->st_mode & S_IWGRP) && !is_root_or_sudoer(status->st_gid, "SUDO_GID");
    return !is_root_or_sudoer(status->st_uid, "SUDO_UID") ||
           (!is_sticky && (group_writes || (status->st_mode & S_IWOTH)));
}

// Checks what the path leads to, and every folder above that. A pipe has no such path, and passes.
static bool check_target(const char *path, const char *file, struct error *error)
{
    char real[PATH_MAX];
    struct stat status;
    for (char *at = realpath(path, real); at; at = strcmp(at, "/") == 0 ? NULL : dirname(at))
        if (stat(at, &status) != 0 || others_can_write(&status))
            return fail(
                error,
                "%s is not trusted with the cards' settings, because another user than root can change "
                "%s; mend that with chown root and chmod go-w",
                file, at);
    return true;
}

// Each folder of the path as written is checked too, since whoever can write to one can put a link in it.
static bool check_file_is_trusted(const char *file, struct error *error)
{
    char copy[PATH_SIZE];
    snprintf(copy, sizeof copy, "%s", file);
    for (char *path = copy; check_target(path, file, error); path = dirname(path))
        if (strcmp(path, "/") == 0 || strcmp(path, ".") == 0)
            return true;
    return false;
}

static int run_and_report(struct tuning_plan *plan)
{
    int status = EXIT_DONE;
    log_flush(1);
    tuning_plan_run(plan);
    for (const struct tuning_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        struct device_title title = device_title(&step->card);
        if (*step->failure) {
            log_error("%s, %s: %s", title.text, step->card.name, step->failure);
            status = EXIT_FAILED;
        } else {
            printf("%s: %s\n", title.text,
                   tuning_is_empty(&step->wanted) ? "restored" : tuning_text(&step->wanted).text);
        }
    }
    if (!plan->count)
        puts("nothing to change");
    return status;
}

// The service's reload. The miner cannot tune its cards, and uses none that lacks its settings, so they are
// tuned first, and put back if the miner keeps its old settings. A card's refusal does not fail the reload.
static int run_and_reload(struct tuning_plan *plan, pid_t miner)
{
    struct error error;
    struct tuning_plan *undo = tuning_plan_to_undo(plan);
    if (plan->count)
        run_and_report(plan);
    bool reloaded = reload_socket_ask(miner, &error);
    if (reloaded)
        puts("The miner has taken the new settings.");
    else
        log_error("%s", error.text);
    if (!reloaded && undo->count)
        run_and_report(undo);
    free(undo);
    return reloaded ? EXIT_DONE : EXIT_FAILED;
}

static int apply(const struct config *config, const struct tuning_owner *owner)
{
    struct error error;
    bool is_tuned = cards_are_tuned(config);
    for (size_t i = 0; is_tuned && geteuid() == 0 && i < config->file_count; i++)
        if (!check_file_is_trusted(config->files[i], &error)) {
            log_error("%s", error.text);
            return EXIT_USAGE;
        }
    // The cards are listed even if none has settings: after a boot, that is what makes NVIDIA's driver create
    // its device nodes, which the service's user cannot.
    struct device_list list;
    int status = devices_choose_for_tuning(config, &list, &error);
    if (status != EXIT_DONE && (is_tuned || status != EXIT_DEVICE)) {
        log_error("%s", error.text);
        return status;
    }
    struct tuning_plan *plan = tuning_plan_for(config, &list, owner);
    // An instance gives up the cards that are no longer its own. By hand, one may tune card after card.
    if (*owner->instance)
        tuning_plan_add_resets(plan, owner);
    status = config->pid ? run_and_reload(plan, (pid_t)config->pid) : run_and_report(plan);
    free(plan);
    return status;
}

static bool is_named(const struct config *config, const struct device *card)
{
    for (size_t i = 0; i < config->device_count; i++)
        if (device_choice_matches(&config->devices[i], card))
            return true;
    return !config->device_count;
}

// It goes by the records alone, so that it works with a broken config and with a card that can't be listed.
static int reset(const struct config *config, const struct tuning_owner *owner)
{
    struct tuning_plan *plan = must(calloc(1, sizeof *plan));
    plan->seconds = config->gpu_timeout;
    struct card_ids ids = tuning_record_ids();
    struct tuning_record record;
    for (size_t i = 0; i < ids.count; i++) {
        if (!tuning_record_read(ids.ids[i], &record) || !is_named(config, &record.card) ||
            (*owner->instance && !tuning_owners_equal(&record.owner, owner)))
            continue;
        if (tuning_owner_is_running(&record.owner))
            log_warning("%s keeps its settings while the miner with the process id %d runs",
                        device_title(&record.card).text, (int)record.owner.miner);
        else
            tuning_plan_add_reset(plan, &record);
    }
    int status = run_and_report(plan);
    free(plan);
    return status;
}

int command_tune(const struct config *config)
{
    struct tuning_owner owner = {0};
    memcpy(owner.instance, config->instance, sizeof owner.instance);
    return (config->tune_action == TUNE_APPLY ? apply : reset)(config, &owner);
}
