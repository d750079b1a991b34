#include "gpu/runtime/nvml_controls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/runtime/nvml.h"
#include "gpu/runtime/nvml_control_calls.h"

#define DECLARE_TYPE(name, ...) typedef int name##_call(nvml_handle card, ##__VA_ARGS__);
NVML_CONTROL_CALLS(DECLARE_TYPE)

// Gives NVML's result. An old driver lacks some of the functions.
#define CALL(name, ...)                                                                                      \
    (nvml_function("nvmlDevice" #name) ? ((name##_call *)nvml_function("nvmlDevice" #name))(__VA_ARGS__)     \
                                       : CALL_IS_MISSING)

enum { CLOCKS_MAX = 1024, MEMORY_CLOCK_TOLERANCE_PERCENT = 1 };

struct clocks {
    unsigned mhz[CLOCKS_MAX], count, least, most;
};

static bool succeeded(int result, const char *what_failed, struct error *error)
{
    if (result == CALL_IS_MISSING)
        return fail(error, "%s: NVIDIA's driver is too old for it", what_failed);
    return result == NVML_SUCCESS || fail(error, "%s: NVML says \"%s\"", what_failed, nvml_explain(result));
}

// Lists the memory's clocks, or with `memory_mhz` the core's clocks that go with that one.
static int list_clocks(nvml_handle card, unsigned memory_mhz, struct clocks *clocks)
{
    *clocks = (struct clocks){.count = CLOCKS_MAX};
    int result = memory_mhz ? CALL(GetSupportedGraphicsClocks, card, memory_mhz, &clocks->count, clocks->mhz)
                            : CALL(GetSupportedMemoryClocks, card, &clocks->count, clocks->mhz);
    if (result != NVML_SUCCESS)
        clocks->count = 0;
    clocks->least = clocks->mhz[0];
    for (unsigned i = 0; i < clocks->count; i++) {
        clocks->least = LESSER(clocks->least, clocks->mhz[i]);
        clocks->most = GREATER(clocks->most, clocks->mhz[i]);
    }
    return result;
}

// The memory has only a few clocks, and the driver would silently pick one for any number. People round them,
// as in 5000 for 5001.
static unsigned nearby_clock(const struct clocks *clocks, int mhz)
{
    for (unsigned i = 0; i < clocks->count; i++)
        if (abs((int)clocks->mhz[i] - mhz) * 100 <= mhz * MEMORY_CLOCK_TOLERANCE_PERCENT)
            return clocks->mhz[i];
    return 0;
}

static bool check_memory_clock(const struct clocks *clocks, int mhz, struct error *error)
{
    if (nearby_clock(clocks, mhz))
        return true;
    fail(error, "is none of this card's memory clocks:");
    for (unsigned i = 0; i < clocks->count; i++)
        fail(error, "%s%s %u", error->text, i ? "," : "", clocks->mhz[i]);
    return fail(error, "%s MHz; for an offset, use memory-offset", error->text);
}

static bool check(const struct device *device, enum control control, int value, struct error *error)
{
    nvml_handle card;
    if (!nvml_find(device, &card, error))
        return fail(error, "cannot be set: %s", error->text);
    struct clocks clocks;
    unsigned least = 0, most = 1;
    int least_offset = 0, most_offset = 0, result = NVML_SUCCESS;
    if (control == CONTROL_POWER_LIMIT)
        result = CALL(GetPowerManagementLimitConstraints, card, &least, &most);
    if (control == CONTROL_FAN)
        result = CALL(GetMinMaxFanSpeed, card, &least, &most);
    if (control == CONTROL_CORE_OFFSET)
        result = CALL(GetGpcClkMinMaxVfOffset, card, &least_offset, &most_offset);
    if (control == CONTROL_MEMORY_OFFSET)
        result = CALL(GetMemClkMinMaxVfOffset, card, &least_offset, &most_offset);
    if (control == CONTROL_CORE_CLOCK || control == CONTROL_MEMORY_CLOCK)
        result = list_clocks(card, 0, &clocks);
    if (control == CONTROL_CORE_CLOCK && result == NVML_SUCCESS)
        result = list_clocks(card, clocks.most, &clocks);
    if (!succeeded(result, "cannot be set on this card", error))
        return false;

    switch (control) {
    case CONTROL_MEMORY_CLOCK:
        return check_memory_clock(&clocks, value, error);
    case CONTROL_CORE_CLOCK:
        return control_check_range(control, value, clocks.least, clocks.most, error);
    case CONTROL_CORE_OFFSET:
    case CONTROL_MEMORY_OFFSET:
        return control_check_range(control, value, least_offset, most_offset, error);
    default:
        return control_check_range(control, value, least, most, error);
    }
}

// Gives the slowest fan's speed, where one that the driver controls counts as 0.
static int get_fans(nvml_handle card, unsigned *slowest)
{
    unsigned count = 0;
    int result = CALL(GetNumFans, card, &count);
    for (unsigned fan = 0; fan < count && result == NVML_SUCCESS; fan++) {
        unsigned policy = 0, percent = 0;
        result = CALL(GetFanControlPolicy_v2, card, fan, &policy);
        if (result == NVML_SUCCESS && policy == FAN_POLICY_IS_MANUAL)
            result = CALL(GetTargetFanSpeed, card, fan, &percent);
        *slowest = fan ? LESSER(*slowest, percent) : percent;
    }
    return result;
}

// Tries every fan, so that one which fails does not keep the others from going back to the driver.
static int set_fans(nvml_handle card, unsigned percent)
{
    unsigned count = 0;
    int first_failure = CALL(GetNumFans, card, &count);
    for (unsigned fan = 0; fan < count; fan++) {
        int result =
            percent ? CALL(SetFanSpeed_v2, card, fan, percent) : CALL(SetDefaultFanSpeed_v2, card, fan);
        if (first_failure == NVML_SUCCESS)
            first_failure = result;
    }
    return first_failure;
}

static bool get(const struct device *device, enum control control, int *value, struct error *error)
{
    nvml_handle card;
    if (!nvml_find(device, &card, error))
        return fail(error, "cannot be read: %s", error->text);
    int result = NVML_SUCCESS;
    *value = 0;
    if (control == CONTROL_PERSISTENCE)
        result = CALL(GetPersistenceMode, card, (unsigned *)value);
    if (control == CONTROL_POWER_LIMIT)
        result = CALL(GetPowerManagementLimit, card, (unsigned *)value);
    if (control == CONTROL_CORE_OFFSET)
        result = CALL(GetGpcClkVfOffset, card, value);
    if (control == CONTROL_MEMORY_OFFSET)
        result = CALL(GetMemClkVfOffset, card, value);
    if (control == CONTROL_FAN)
        result = get_fans(card, (unsigned *)value);
    return succeeded(result, "cannot be read", error);
}

static int lock_memory_clock(nvml_handle card, int wanted)
{
    struct clocks clocks;
    int result = list_clocks(card, 0, &clocks);
    unsigned mhz = nearby_clock(&clocks, wanted);
    return result == NVML_SUCCESS ? CALL(SetMemoryLockedClocks, card, mhz, mhz) : result;
}

static int set_on_card(nvml_handle card, enum control control, int value)
{
    switch (control) {
    case CONTROL_PERSISTENCE:
        return CALL(SetPersistenceMode, card, value);
    case CONTROL_POWER_LIMIT:
        return CALL(SetPowerManagementLimit, card, value);
    case CONTROL_CORE_CLOCK:
        return value ? CALL(SetGpuLockedClocks, card, value, value) : CALL(ResetGpuLockedClocks, card);
    case CONTROL_MEMORY_CLOCK:
        return value ? lock_memory_clock(card, value) : CALL(ResetMemoryLockedClocks, card);
    case CONTROL_CORE_OFFSET:
        return CALL(SetGpcClkVfOffset, card, value);
    case CONTROL_MEMORY_OFFSET:
        return CALL(SetMemClkVfOffset, card, value);
    default:
        return set_fans(card, value);
    }
}

static bool set(const struct device *device, enum control control, int value, struct error *error)
{
    nvml_handle card;
    if (!nvml_find(device, &card, error))
        return fail(error, "cannot be set: %s", error->text);
    return succeeded(set_on_card(card, control, value), "was refused by the driver", error);
}

const struct control_ops nvml_controls = {check, get, set};
