// Runs the operator's on-card-lost command, once for each loss. The command often reboots the rig, and a card
// that is still gone afterwards must not reboot it again. So the loss is first noted in the state folder, in
// a file that stays until the card works again:
//
//     lost-GPU-UUID.json    {"version": 1, "time": UNIX_SECONDS}
#pragma once

#include "gpu/solver.h"

// Returns at once, and leaves the work to a thread of its own. Where the loss cannot be noted, the command
// runs only if the card `has_worked` since the start, since the loss is then known to be new.
void card_lost_report(const char *command, const char *folder, const struct device *card, const char *reason,
                      bool has_worked);

// Whether a command that was started in the last few seconds still runs.
bool card_lost_is_busy(void);

// For a card that works. It may wait for the disk.
void card_lost_forget(const char *folder, const struct device *card);
