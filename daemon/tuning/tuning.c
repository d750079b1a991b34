#include "daemon/tuning/tuning.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/system/log.h"
#include "daemon/system/spawn.h"
#include "daemon/tuning/card_tuning.h"
#include "daemon/tuning/child.h"
#include "daemon/tuning/plan.h"

enum { END_MILLISECONDS = 1000 };

// The miner has at most one such child, for as long as it runs.
static struct {
    pid_t pid; // 0 until a card has settings
    int socket;
} child;

static struct tuning_plan *undo; // of the last tuning_prepare; NULL if that could change nothing

static bool is_inherited(const char *variable)
{
    return strncmp(variable, "NOTIFY_SOCKET=", strlen("NOTIFY_SOCKET=")) != 0;
}

static bool wait_for_end_of_child(int milliseconds)
{
    return poll(&(struct pollfd){.fd = child.socket, .events = POLLRDHUP}, 1, milliseconds) > 0;
}

// Also replaces a child that was killed. The records tell the new one all that it needs.
static bool start_child(struct error *error)
{
    if (child.pid && !wait_for_end_of_child(0))
        return true;
    if (child.pid) {
        close(child.socket);
        waitpid(child.pid, NULL, WNOHANG);
        child.pid = 0;
    }
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail(error, "cannot make a socket: %s", strerror(errno));
    // Whatever stops the miner must leave the child to restore the cards.
    sigset_t blocked;
    sigfillset(&blocked);
    child.pid = spawn(&(struct spawn_request){.program = "/proc/self/exe",
                                              .arguments = (char *[]){"adit", TUNING_CHILD_ARGUMENTS, NULL},
                                              .inherits = is_inherited,
                                              .input = sockets[1],
                                              .blocked = &blocked},
                      error);
    child.socket = sockets[0];
    close(sockets[1]);
    if (!child.pid)
        close(child.socket);
    return child.pid != 0;
}

static void run_in_child(struct tuning_plan *plan)
{
    struct error error;
    if (start_child(&error)) {
        const ssize_t size = sizeof *plan;
        if (TEMP_FAILURE_RETRY(send(child.socket, plan, size, MSG_NOSIGNAL)) == size &&
            TEMP_FAILURE_RETRY(recv(child.socket, plan, size, 0)) == size)
            return;
        fail(&error, "it has ended");
    }
    for (struct tuning_step *step = plan->steps; step < plan->steps + plan->count; step++)
        snprintf(step->failure, REASON_SIZE, "cannot run `adit tune`: %.400s", error.text);
}

static bool check_record(const struct tuning_step *step, const char *instance, struct error *error)
{
    struct tuning_record record;
    bool has_record = tuning_record_read(tuning_record_id(&step->card), &record);
    bool is_same = has_record && memcmp(&record.wanted, &step->wanted, sizeof step->wanted) == 0;
    if (is_same && record.is_applied)
        return true;
    if (is_same)
        return fail(error, "%s",
                    *record.refusal ? record.refusal : "`adit tune apply` has not finished with it");
    if (record.is_applied && (record.owner.miner || strcmp(record.owner.instance, instance) != 0))
        return fail_for_other_owner(&record, error);
    return fail(
        error,
        "%s has not been set, which needs root. Run `sudo adit tune apply` with the same settings, or "
        "start adit as root. As a service, use `systemctl reload`, and see the journal",
        tuning_text(&step->wanted).text);
}

static void check_records(struct tuning_plan *plan, const char *instance)
{
    struct error error;
    for (struct tuning_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (!check_record(step, instance, &error))
            snprintf(step->failure, REASON_SIZE, "%.*s", REASON_SIZE - 1, error.text);
}

static void log_outcome(const struct tuning_step *step)
{
    struct device_title title = device_title(&step->card);
    if (*step->failure)
        log_error("%s: %s", title.text, step->failure);
    else if (tuning_is_empty(&step->wanted))
        log_info("%s: its settings are restored", title.text);
    else
        log_info("%s: %s", title.text, tuning_text(&step->wanted).text);
}

// The failure of a listed card is logged by its worker.
static void take_outcome(const struct tuning_step *step, struct device_list *list)
{
    bool is_listed = false;
    for (size_t i = 0; *step->failure && i < list->count; i++)
        if (list->devices[i].is_gpu &&
            strcmp(tuning_record_id(&list->devices[i]), tuning_record_id(&step->card)) == 0) {
            is_listed = list->unusable[i] = true;
            memcpy(list->reasons[i], step->failure, REASON_SIZE);
        }
    if (!is_listed)
        log_outcome(step);
}

void tuning_prepare(const struct config *config, struct device_list *list)
{
    free(undo);
    undo = NULL;
    if (!cards_are_tuned(config) && !child.pid)
        return;
    struct tuning_owner owner = {.miner = getpid()};
    struct tuning_plan *plan = tuning_plan_for(config, list, &owner);
    if (geteuid() == 0) {
        tuning_plan_add_resets(plan, &owner);
        undo = tuning_plan_to_undo(plan);
        if (plan->count)
            run_in_child(plan);
    } else {
        check_records(plan, config->instance);
    }
    for (size_t i = 0; i < plan->count; i++)
        take_outcome(&plan->steps[i], list);
    free(plan);
}

void tuning_undo(void)
{
    if (!undo || !undo->count)
        return;
    run_in_child(undo);
    for (size_t i = 0; i < undo->count; i++)
        log_outcome(&undo->steps[i]);
}

void tuning_end(void)
{
    struct error error;
    if (!child.pid)
        return;
    if (!start_child(&error)) {
        log_error("cannot restore the cards: %s; run `adit tune reset`", error.text);
        return;
    }
    shutdown(child.socket, SHUT_WR);
    wait_for_end_of_child(END_MILLISECONDS);
}
