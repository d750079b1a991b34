// What `adit tune` has done to each card. The records lie in /run/adit-tune, which only root can write, and
// which a reboot empties just as it resets the cards. `adit tune reset` reads them to know what to restore,
// and the miner reads them to know whether a card has its settings.
#pragma once

#include <sys/types.h>

#include "config/cards.h"
#include "daemon/device_list.h"
#include "daemon/health/card_files.h"
#include "gpu/runtime/controls.h"

// On whose behalf a card was tuned. All zeros stands for adit.service, and for `adit tune` run by hand.
struct tuning_owner {
    char instance[sizeof((struct config *)0)->instance];
    pid_t miner; // one that runs as root, and has `adit tune` as its child
};

struct tuning_record {
    struct device card;
    struct tuning_owner owner;
    struct tuning wanted;
    bool is_applied;           // the card has all that was wanted
    char refusal[REASON_SIZE]; // why it has not; empty while that is still being tried
    // A control is noted here before it is changed, so that even a run that was killed can be undone.
    bool is_changed[CONTROL_COUNT];
    int before[CONTROL_COUNT];
};

// Makes the folder if need be, and waits until no other process works on this card. The lock lasts until the
// process ends.
bool tuning_record_lock(const struct device *card, struct error *error);

// Returns false where there is no sound record. `id` is one from tuning_record_ids, or tuning_record_id's.
bool tuning_record_read(const char *id, struct tuning_record *record);
const char *tuning_record_id(const struct device *card);
struct card_ids tuning_record_ids(void);

bool tuning_record_write(const struct tuning_record *record, struct error *error);
bool tuning_record_remove(const struct device *card, struct error *error);

bool tuning_owners_equal(const struct tuning_owner *a, const struct tuning_owner *b);

// Whether the owner is a miner that still runs.
bool tuning_owner_is_running(const struct tuning_owner *owner);
