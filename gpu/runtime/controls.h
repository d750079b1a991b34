// A card's power limit, clocks and fans, as its vendor's driver lets root set them. Any call may block for
// ever on a card that fell off the bus.
#pragma once

#include "gpu/solver.h"

// In the order in which they are set. They are restored in the opposite order, so that an offset never
// outlasts the locked clock that made it safe.
enum control {
    CONTROL_PERSISTENCE,   // 1 keeps NVIDIA's driver, and so the other settings, loaded between programs
    CONTROL_POWER_LIMIT,   // milliwatts
    CONTROL_CORE_CLOCK,    // MHz; 0 for not locked
    CONTROL_MEMORY_CLOCK,  // MHz; 0 for not locked
    CONTROL_CORE_OFFSET,   // MHz
    CONTROL_MEMORY_OFFSET, // MHz
    CONTROL_FAN,           // percent, for all the card's fans; 0 for the driver's own control
    CONTROL_COUNT,
};

// An error's text goes on from the name of the setting, as in "is outside this card's range, ...".
struct control_ops {
    // Fails if the card has no such control, or the value is outside the card's range.
    bool (*check)(const struct device *card, enum control control, int value, struct error *error);
    // No driver reports a locked clock, so that is always given as 0.
    bool (*get)(const struct device *card, enum control control, int *value, struct error *error);
    bool (*set)(const struct device *card, enum control control, int value, struct error *error);
};

// For `check`: fails with the range, in the unit that operators use.
bool control_check_range(enum control control, int value, long least, long most, struct error *error);

// A value as operators write it, such as "150 W".
struct control_text {
    char text[24];
};
struct control_text control_text(enum control control, int value);
