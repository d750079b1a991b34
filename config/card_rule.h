// One value of one setting, for the cards that a choice names. The options and [gpu ID] sections are kept in
// this form because the config is read before the rig's cards are known.
#pragma once

#include "config/devices.h"

enum card_setting {
    CARD_POWER_LIMIT,   // watts
    CARD_CORE_CLOCK,    // locked, in MHz
    CARD_MEMORY_CLOCK,  // locked, in MHz
    CARD_CORE_OFFSET,   // MHz
    CARD_MEMORY_OFFSET, // MHz
    CARD_FAN,           // percent
    TUNED_SETTINGS,     // those above are set in the driver by `adit tune`; the miner enforces the rest
    CARD_TEMP_STOP = TUNED_SETTINGS,
    CARD_TEMP_START,
    CARD_MEMORY_TEMP_STOP,
    CARD_LAYOUT,
};

enum { CARD_RULES_MAX = 1024, LAYOUT_SIZE = 64, RULE_PLACE_SIZE = 112 };

struct card_rule {
    struct device_choice cards;
    enum card_setting setting;
    int number;               // 0 for off
    char layout[LAYOUT_SIZE]; // for CARD_LAYOUT, in place of the number
    int source;               // a rule from a later source wins; -1 for a default
    char place[RULE_PLACE_SIZE];

    // For an item of a list.
    unsigned list_place, list_length;
    bool follows_devices; // the list goes along --devices, and not along the numbers of all the rig's cards
    bool skipped;         // the item is a *, and sets nothing
};
