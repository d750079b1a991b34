// A rig remembers its cards, so that it misses one that is gone and so that a card keeps its number when
// another drops out. Each card has a file in the state folder, and deleting the file dismisses the card:
//
//     card-GPU-UUID.json    {"version": 1, "number": 2, "pci": "0000:0a:00.0", "name": "NVIDIA ..."}
#pragma once

#include "daemon/device_list.h"

// `adit tune` runs as root and trusts nothing that the miner can write, so it remembers the cards by itself.
#define TUNING_STATE_FOLDER "/var/lib/adit-tune"

// Takes the cards in the order in which the driver listed them. Labels each with the number that it had,
// gives new cards a free one, adds the cards that are gone as missing, and sorts the list by number.
void card_memory_recall(const char *folder, struct device_list *cards);

// Writes the files of new and changed cards, and deletes that of a card whose number has gone to another.
void card_memory_store(const char *folder, const struct device_list *cards);
