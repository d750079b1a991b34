#include "gpu/runtime/controls.h"

#include <stdio.h>

static double in_operators_unit(enum control control, long value)
{
    return (double)value / (control == CONTROL_POWER_LIMIT ? 1000 : 1);
}

struct control_text control_text(enum control control, int value)
{
    static const char *const units[CONTROL_COUNT] = {[CONTROL_PERSISTENCE] = "",
                                                     [CONTROL_POWER_LIMIT] = " W",
                                                     [CONTROL_CORE_CLOCK] = " MHz",
                                                     [CONTROL_MEMORY_CLOCK] = " MHz",
                                                     [CONTROL_CORE_OFFSET] = " MHz",
                                                     [CONTROL_MEMORY_OFFSET] = " MHz",
                                                     [CONTROL_FAN] = "%"};
    struct control_text shown;
    snprintf(shown.text, sizeof shown.text, "%g%s", in_operators_unit(control, value), units[control]);
    return shown;
}

bool control_check_range(enum control control, int value, long least, long most, struct error *error)
{
    if (value < least || value > most)
        return fail(error, "is outside this card's range, %g to %s", in_operators_unit(control, least),
                    control_text(control, (int)most).text);
    return true;
}
