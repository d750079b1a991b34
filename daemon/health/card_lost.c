#include "daemon/health/card_lost.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "config/words.h"
#include "daemon/device_list.h"
#include "daemon/health/card_files.h"
#include "daemon/system/log.h"
#include "daemon/system/spawn.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { BUSY_SECONDS = 10 };

static const char kind[] = "lost";

static atomic_uint running;
static double last_start; // the loop's thread owns it

struct loss {
    char command[PATH_MAX], folder[PATH_MAX], reason[REASON_SIZE];
    struct device card;
    bool has_worked;
};

// A card that was named but never seen has no UUID, and is known by what the operator typed.
static const char *id_of(const struct device *card)
{
    return *card->uuid ? card->uuid : *card->pci ? card->pci : card->label;
}

void card_lost_forget(const char *folder, const struct device *card)
{
    const char *ids[] = {card->uuid, card->pci, card->label};
    for (size_t i = 0; *folder && i < COUNT_OF(ids); i++) {
        struct card_file file = card_file(folder, kind, ids[i]);
        card_file_remove(&file, &(struct error){0});
    }
}

static bool note_if_new(const struct loss *loss)
{
    struct card_file file = card_file(loss->folder, kind, id_of(&loss->card));
    struct device_title title = device_title(&loss->card);
    struct error error = {.text = "there is no state folder"};
    if (*loss->folder && access(file.path, F_OK) == 0) {
        log_info("%s: the on-card-lost command has already run for this loss", title.text);
        return false;
    }
    if (*loss->folder &&
        card_file_write(&file, json_pack("{s:I}", "time", (json_int_t)time(NULL)), SYNC_TO_DISK, &error))
        return true;
    if (!loss->has_worked)
        log_warning("%s: the on-card-lost command does not run, since it may have done so before: %s",
                    title.text, error.text);
    return loss->has_worked;
}

// The command is no part of the service, and must not speak to systemd in its name.
static bool is_inherited(const char *variable)
{
    return strncmp(variable, "NOTIFY_SOCKET=", strlen("NOTIFY_SOCKET=")) != 0 &&
           strncmp(variable, "ADIT_CARD", strlen("ADIT_CARD")) != 0;
}

static pid_t start_command(struct loss *loss, struct error *error)
{
    const struct device *card = &loss->card;
    const char *facts[][2] = {{"", card->label},
                              {"_PCI", card->pci},
                              {"_UUID", card->uuid},
                              {"_NAME", card->name},
                              {"_REASON", loss->reason}};
    char texts[COUNT_OF(facts)][REASON_SIZE + 32], *variables[COUNT_OF(facts) + 1] = {NULL};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        snprintf(variables[i] = texts[i], sizeof texts[i], "ADIT_CARD%s=%s", facts[i][0], facts[i][1]);
    char *words[WORDS_MAX + 1];
    if (!words_split(loss->command, words, error))
        return 0;
    return spawn(&(struct spawn_request){.program = words[0],
                                         .arguments = words,
                                         .inherits = is_inherited,
                                         .variables = variables,
                                         .input = -1},
                 error);
}

static void run_command(struct loss *loss)
{
    struct device_title title = device_title(&loss->card);
    struct error error;
    int status = 0;
    log_info("%s: running the on-card-lost command", title.text);
    pid_t pid = start_command(loss, &error);
    if (!pid)
        log_error("%s: on-card-lost: %s", title.text, error.text);
    else if (waitpid(pid, &status, 0) == pid && status != 0)
        log_error("%s: the on-card-lost command failed with %s %d", title.text,
                  WIFEXITED(status) ? "exit status" : "signal",
                  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
}

static void handle_loss(void *loss)
{
    if (note_if_new(loss))
        run_command(loss);
    free(loss);
    running--;
}

void card_lost_report(const char *command, const char *folder, const struct device *card, const char *reason,
                      bool has_worked)
{
    struct loss *loss = must(malloc(sizeof *loss));
    snprintf(loss->command, sizeof loss->command, "%s", command);
    snprintf(loss->folder, sizeof loss->folder, "%s", folder);
    snprintf(loss->reason, sizeof loss->reason, "%s", reason);
    loss->card = *card;
    loss->has_worked = has_worked;
    last_start = clock_now();
    running++;
    uv_thread_t thread;
    thread_start(&thread, handle_loss, loss);
    pthread_detach(thread);
}

bool card_lost_is_busy(void)
{
    return running && clock_now() < last_start + BUSY_SECONDS;
}
