// Lets miners on one machine see which cards the others use. A claim is a listening socket with an abstract
// name, so it needs no shared folder, works across users, and ends with its process.
#pragma once

#include "daemon/device_list.h"

// Claims the list's cards, and gives up those that this process claimed before and no longer has. For a card
// that another process holds, it logs who that is. Calls must not overlap.
void card_claims_update(const struct device_list *list);
