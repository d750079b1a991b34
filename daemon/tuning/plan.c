#include "daemon/tuning/plan.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "daemon/tuning/card_tuning.h"
#include "gpu/base/clock.h"

enum { POLL_MILLISECONDS = 5 };

// In memory that a child shares with its parent.
struct outcome {
    bool is_known, succeeded;
    struct error error;
};

static void add_step(struct tuning_plan *plan, const struct device *card, const struct tuning *wanted,
                     const struct tuning_owner *owner)
{
    for (size_t i = 0; i < plan->count; i++)
        if (strcmp(tuning_record_id(&plan->steps[i].card), tuning_record_id(card)) == 0)
            return;
    if (plan->count < DEVICES_MAX)
        plan->steps[plan->count++] = (struct tuning_step){.card = *card, .wanted = *wanted, .owner = *owner};
}

struct tuning_plan *tuning_plan_for(const struct config *config, const struct device_list *list,
                                    const struct tuning_owner *owner)
{
    struct tuning_plan *plan = must(calloc(1, sizeof *plan));
    plan->seconds = config->gpu_timeout;
    for (size_t i = 0; i < list->count; i++) {
        const struct device *card = &list->devices[i];
        if (!card->is_gpu || list->missing[i])
            continue;
        struct tuning wanted = card_settings_for(config, card).tuning;
        struct tuning_record record;
        if (!tuning_is_empty(&wanted) || (tuning_record_read(tuning_record_id(card), &record) &&
                                          tuning_owners_equal(&record.owner, owner)))
            add_step(plan, card, &wanted, owner);
    }
    return plan;
}

void tuning_plan_add_reset(struct tuning_plan *plan, const struct tuning_record *record)
{
    add_step(plan, &record->card, &(struct tuning){0}, &record->owner);
}

void tuning_plan_add_resets(struct tuning_plan *plan, const struct tuning_owner *owner)
{
    struct card_ids ids = tuning_record_ids();
    struct tuning_record record;
    for (size_t i = 0; i < ids.count; i++)
        if (tuning_record_read(ids.ids[i], &record) && tuning_owners_equal(&record.owner, owner))
            tuning_plan_add_reset(plan, &record);
}

struct tuning_plan *tuning_plan_to_undo(const struct tuning_plan *plan)
{
    struct tuning_plan *undo = must(calloc(1, sizeof *undo));
    undo->seconds = plan->seconds;
    for (const struct tuning_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        struct tuning_record record;
        struct tuning before = {0};
        if (tuning_record_read(tuning_record_id(&step->card), &record) &&
            tuning_owners_equal(&record.owner, &step->owner))
            before = record.wanted;
        if (memcmp(&before, &step->wanted, sizeof before) != 0)
            add_step(undo, &step->card, &before, &step->owner);
    }
    return undo;
}

static pid_t start_step(const struct tuning_step *step, struct outcome *outcome)
{
    pid_t child = fork();
    if (child == 0) {
        outcome->succeeded = card_tune(&step->card, &step->wanted, &step->owner, &outcome->error);
        outcome->is_known = true;
        _exit(0);
    }
    if (child < 0) {
        fail(&outcome->error, "cannot start a process to tune it: %s", strerror(errno));
        outcome->is_known = true;
    }
    return child;
}

// A child that is stuck in the driver cannot even be killed, so it is never waited for beyond the deadline.
static bool wait_until(pid_t child, double deadline)
{
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (clock_now() > deadline) {
            kill(child, SIGKILL);
            return false;
        }
        uv_sleep(POLL_MILLISECONDS);
    }
    return true;
}

void tuning_plan_run(struct tuning_plan *plan)
{
    const size_t size = DEVICES_MAX * sizeof(struct outcome);
    struct outcome *outcomes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    must(outcomes == MAP_FAILED ? NULL : outcomes);
    pid_t children[DEVICES_MAX] = {0};
    for (size_t i = 0; i < plan->count; i++)
        children[i] = start_step(&plan->steps[i], &outcomes[i]);

    double deadline = clock_now() + plan->seconds;
    for (size_t i = 0; i < plan->count; i++) {
        char *failure = plan->steps[i].failure;
        if (children[i] > 0 && !wait_until(children[i], deadline))
            snprintf(failure, REASON_SIZE, "its driver has not answered in %g s; the rig may need a reboot",
                     plan->seconds);
        else if (!outcomes[i].is_known)
            snprintf(failure, REASON_SIZE, "the process that was tuning it has crashed");
        else
            snprintf(failure, REASON_SIZE, "%.*s", REASON_SIZE - 1,
                     outcomes[i].succeeded ? "" : outcomes[i].error.text);
    }
    munmap(outcomes, size);
}
