// What the options and [gpu ID] sections mean for the cards that a rig has.
#pragma once

#include "config/settings.h"

// The settings that are made in the card's driver, by enum card_setting. A 0 leaves that setting alone.
struct tuning {
    int values[TUNED_SETTINGS];
};

struct card_settings {
    struct tuning tuning;
    // In degrees C, or 0 for no limit. With a stop mark, the start mark is always set and lower.
    unsigned temp_stop, temp_start, memory_temp_stop;
    bool temp_stop_is_default; // the operator did not ask for it
    char layout[LAYOUT_SIZE];  // empty for the fastest that fits
};

// A rule from a later source wins. Within a source, the one that names the fewest cards does: one card, then
// a model, a size, a vendor, and all. A CPU gets only the temperatures that the operator gave for all.
struct card_settings card_settings_for(const struct config *config, const struct device *device);

bool tuning_is_empty(const struct tuning *tuning);

// Whether any rule sets a power limit, a clock or a fan.
bool cards_are_tuned(const struct config *config);

// The option's name, such as "power-limit".
const char *card_setting_name(enum card_setting setting);

// Checks the rules against all the rig's GPUs, chosen or not. It fails for a list of the wrong length, for
// two values that claim one card, and for a section that matches no card. That last is only a warning if the
// section names no card by number, and either every card has a section, as in a config that a farm shares, or
// a card has dropped out. `warning` gets an empty text if there is none.
bool cards_check(const struct config *config, const struct device *gpus, size_t count,
                 char warning[WARNING_SIZE], struct error *error);
