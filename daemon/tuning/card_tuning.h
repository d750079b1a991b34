// Brings one card to its settings: all of them, or none.
#pragma once

#include "daemon/tuning/record.h"

// Checks every value against the card's range, sets them, and reads them back. What an earlier call changed
// and this one does not want is restored, so an empty `wanted` is a reset. After a failure the card is as it
// was before adit first touched it. A card that another owner has tuned is left alone.
//
// It may block for ever, and keeps a lock until the process ends, so each card gets a process of its own.
bool card_tune(const struct device *card, const struct tuning *wanted, const struct tuning_owner *owner,
               struct error *error);

// For a record of another owner: fails, and says who has tuned the card.
bool fail_for_other_owner(const struct tuning_record *record, struct error *error);

// As in "power-limit 150 W, fan 70%".
struct tuning_text {
    char text[192];
};
struct tuning_text tuning_text(const struct tuning *tuning);
