// The calls of NVML that `adit tune` makes, each with its parameters after the card. They take only numbers,
// so adit needs no header from NVIDIA for them. The tests' stand-in has the compiler compare them with
// <nvml.h>.
#pragma once

#define NVML_CONTROL_CALLS(CALL)                                                                             \
    CALL(GetPersistenceMode, unsigned *mode)                                                                 \
    CALL(SetPersistenceMode, unsigned mode)                                                                  \
    CALL(GetPowerManagementLimitConstraints, unsigned *least, unsigned *most)                                \
    CALL(GetPowerManagementLimit, unsigned *milliwatts)                                                      \
    CALL(SetPowerManagementLimit, unsigned milliwatts)                                                       \
    CALL(GetSupportedMemoryClocks, unsigned *count, unsigned *mhz)                                           \
    CALL(GetSupportedGraphicsClocks, unsigned memory_mhz, unsigned *count, unsigned *mhz)                    \
    CALL(SetGpuLockedClocks, unsigned least, unsigned most)                                                  \
    CALL(ResetGpuLockedClocks)                                                                               \
    CALL(SetMemoryLockedClocks, unsigned least, unsigned most)                                               \
    CALL(ResetMemoryLockedClocks)                                                                            \
    CALL(GetGpcClkMinMaxVfOffset, int *least, int *most)                                                     \
    CALL(GetGpcClkVfOffset, int *mhz)                                                                        \
    CALL(SetGpcClkVfOffset, int mhz)                                                                         \
    CALL(GetMemClkMinMaxVfOffset, int *least, int *most)                                                     \
    CALL(GetMemClkVfOffset, int *mhz)                                                                        \
    CALL(SetMemClkVfOffset, int mhz)                                                                         \
    CALL(GetNumFans, unsigned *count)                                                                        \
    CALL(GetMinMaxFanSpeed, unsigned *least, unsigned *most)                                                 \
    CALL(GetFanControlPolicy_v2, unsigned fan, unsigned *policy)                                             \
    CALL(GetTargetFanSpeed, unsigned fan, unsigned *percent)                                                 \
    CALL(SetFanSpeed_v2, unsigned fan, unsigned percent)                                                     \
    CALL(SetDefaultFanSpeed_v2, unsigned fan)

// The values of NVML_FAN_POLICY_MANUAL and NVML_ERROR_FUNCTION_NOT_FOUND.
enum { FAN_POLICY_IS_MANUAL = 1, CALL_IS_MISSING = 13 };
