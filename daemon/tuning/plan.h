// The settings for a rig's cards, and what came of applying them.
#pragma once

#include "daemon/tuning/record.h"

struct tuning_step {
    struct device card;
    struct tuning wanted; // empty to restore the card
    struct tuning_owner owner;
    char failure[REASON_SIZE]; // after tuning_plan_run; empty for a success
};

// Plain values, so that a miner can send it to its child as it is.
struct tuning_plan {
    struct tuning_step steps[DEVICES_MAX];
    size_t count;
    double seconds; // the most that a card may take
};

// Has a step for each card of the list that has settings now, or had some from this owner. The caller frees
// it.
struct tuning_plan *tuning_plan_for(const struct config *config, const struct device_list *list,
                                    const struct tuning_owner *owner);

// Adds a step that restores the record's card, unless the plan has that card already.
void tuning_plan_add_reset(struct tuning_plan *plan, const struct tuning_record *record);

// The same for every card that this owner has tuned.
void tuning_plan_add_resets(struct tuning_plan *plan, const struct tuning_owner *owner);

// The plan that takes back what `plan` is about to change, so make it before `plan` runs. The caller frees
// it.
struct tuning_plan *tuning_plan_to_undo(const struct tuning_plan *plan);

// Works on all the cards at once, each in a child process, so that one which blocks the driver holds up no
// other. It forks, so it is for `adit tune` and not for the miner.
void tuning_plan_run(struct tuning_plan *plan);
