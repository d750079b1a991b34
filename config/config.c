#include "config/config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "config/algorithm.h"
#include "config/card_options.h"
#include "config/coins.h"
#include "config/command_checks.h"
#include "config/command_line.h"
#include "config/conflicts.h"
#include "config/file.h"
#include "config/options.h"
#include "config/pools.h"
#include "config/values.h"

// Beam's pools send a job only with a block, and one block in twenty takes longer than the usual time-out.
enum { BEAM_JOB_TIMEOUT = 600 };

static void set_default_state_dir(char folder[PATH_SIZE])
{
    const char *of_service = getenv("STATE_DIRECTORY"), *of_user = getenv("XDG_STATE_HOME");
    char home[PATH_SIZE - 32];
    if (of_service && *of_service) // systemd puts colons between a unit's folders
        snprintf(folder, PATH_SIZE, "%.*s", (int)strcspn(of_service, ":"), of_service);
    else if (of_user && *of_user == '/')
        snprintf(folder, PATH_SIZE, "%s/adit", of_user);
    else if (uv_os_homedir(home, &(size_t){sizeof home}) == 0 && *home == '/')
        snprintf(folder, PATH_SIZE, "%s/.local/state/adit", home);
}

static void apply_defaults(struct draft *draft)
{
    struct config *config = draft->config;
    struct error error;
    const struct option_spec *option;
    for (size_t i = 0; (option = option_at(i)); i++)
        if (option->fallback && option->read)
            option->read(option, option->fallback, (char *)config + option->offset, &error);
    const struct entry *api = draft_winner(draft, "default-api");
    if (api && !read_api(api->option, api->value, &config->api, &error))
        draft_mistake(draft, "%s: %s", api->place, error.text);
    set_default_state_dir(config->state_dir);
}

static void read_file(struct draft *draft, const char *path)
{
    struct error error;
    if (config_file_read(draft, path, &error))
        return;
    if (coin_find(path))
        draft_mistake(draft, "%s; -c names a config file, so did you mean --coin %s?", error.text, path);
    else
        draft_mistake(draft, "%s", error.text);
}

// Instances cannot share a port, so the endpoint of the files that they share is not theirs.
static void drop_shared_endpoint(struct draft *draft)
{
    size_t kept = 0;
    for (struct entry *entry = draft->entries; entry < draft->entries + draft->count; entry++)
        if (entry->source == FROM_COMMAND_LINE || strcmp(entry->option->name, "api") != 0) {
            draft->entries[kept++] = *entry;
        } else {
            free(entry->value);
            free(entry->place);
        }
    draft->count = kept;
}

// The instance NAME has the file NAME.conf beside the last config file. Without that file, NAME is a card.
static void read_instance(struct draft *draft)
{
    struct config *config = draft->config;
    const char *name = config->instance, *shared = config->files[config->file_count - 1];
    const char *slash = strrchr(shared, '/');
    char path[PATH_SIZE + sizeof config->instance + 8];
    snprintf(path, sizeof path, "%.*s%s.conf", slash ? (int)(slash + 1 - shared) : 0, shared, name);
    drop_shared_endpoint(draft);
    if (access(path, F_OK) == 0 || errno != ENOENT) {
        read_file(draft, path);
        return;
    }
    struct device_choice choices[DEVICE_CHOICES_MAX];
    if (device_choices_read(name, choices, &(size_t){0}, &(struct error){0}))
        draft_add(draft, FROM_COMMAND_LINE, option_of_letter('d'), name, "--instance", NULL);
    else
        draft_mistake(draft, "--instance: there is no file %s, and '%s' is not a card either", path, name);
}

static void read_files(struct draft *draft)
{
    struct config *config = draft->config;
    for (size_t i = 0, count = draft->count; i < count; i++)
        if (draft->entries[i].option == option_of_letter('c'))
            read_file(draft, draft->entries[i].value);

    const struct entry *instance = draft_winner(draft, "instance");
    struct error error;
    if (!instance)
        return;
    if (!draft_apply(instance, config, &error))
        draft_mistake(draft, "%s", error.text);
    else if (!*config->instance || strchr(config->instance, '/'))
        draft_mistake(draft, "--instance: takes a name, and no path");
    else if (config->file_count)
        read_instance(draft);
    else if (config->tune_action != TUNE_RESET)
        draft_mistake(draft, "--instance: needs -c with the config that the instances share");
}

static void apply_rig_options(struct draft *draft)
{
    struct error error;
    for (int source = 0; source < SOURCES; source++)
        FOR_EACH_ENTRY (entry, draft)
            if (entry->source == source && !(entry->option->traits & PER_POOL) &&
                option_serves(entry->option, draft->config->command) &&
                !draft_apply(entry, draft->config, &error))
                draft_mistake(draft, "%s", error.text);
}

static void set_derived_fields(const struct draft *draft)
{
    struct config *config = draft->config;
    struct stratum_settings *stratum = &config->stratum;
    config->has_epoch = draft_winner(draft, "epoch");
    config->has_height = draft_winner(draft, "height");
    config->has_solution = draft_winner(draft, "solution");
    memcpy(stratum->state_dir, config->state_dir, sizeof stratum->state_dir);
    if (stratum->algo && stratum->algo->protocol == PROTOCOL_BEAM && !draft_winner(draft, "job-timeout"))
        stratum->job_timeout = BEAM_JOB_TIMEOUT;
}

// Each step but the last notes its mistakes and lets the next one run, so that the operator sees them
// together.
static bool settle(struct draft *draft, struct error *error)
{
    apply_defaults(draft);
    read_files(draft);
    conflicts_check(draft);
    apply_rig_options(draft);
    card_options_settle(draft);
    pools_check_values(draft);
    if (!algorithm_settle(draft, error))
        draft_mistake(draft, "%s", error->text);
    set_derived_fields(draft);
    return draft_check(draft, error) && command_checks_run(draft, error);
}

bool config_read(struct config *config, int argc, char *const argv[], struct error *error)
{
    memset(config, 0, sizeof *config);
    struct draft *draft = must(calloc(1, sizeof *draft));
    draft->config = config;
    bool good = command_line_read(draft, argc, argv, error) &&
                (config->help || config->version || settle(draft, error));
    draft_free(draft);
    return good;
}
