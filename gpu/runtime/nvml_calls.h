// The calls of NVML that adit makes. Its header is not in every CUDA toolkit, so they are declared here, and
// they take only numbers and strings. A call that takes a structure must get it from NVIDIA's <nvml.h>.
#pragma once

enum { NVML_SUCCESS = 0, NVML_TEMPERATURE_GPU = 0, NVML_CLOCK_GRAPHICS = 0, NVML_CLOCK_MEM = 2 };

// The bits of nvmlDeviceGetCurrentClocksThrottleReasons that can slow a busy card.
enum {
    NVML_THROTTLE_CLOCK_SETTING = 0x2,
    NVML_THROTTLE_POWER_CAP = 0x4,
    NVML_THROTTLE_HARDWARE = 0x8, // also set with either of the last two
    NVML_THROTTLE_DRIVER_THERMAL = 0x20,
    NVML_THROTTLE_HARDWARE_THERMAL = 0x40,
    NVML_THROTTLE_POWER_BRAKE = 0x80,
};

typedef struct nvml_card *nvml_handle;

// These return NVML_SUCCESS or the number of an error.
typedef int nvml_plain_call(void);
typedef int nvml_find_call(const char *id, nvml_handle *card);
typedef int nvml_temperature_call(nvml_handle card, int sensor, unsigned *celsius);
typedef int nvml_value_call(nvml_handle card, unsigned *value);
typedef int nvml_clock_call(nvml_handle card, int clock, unsigned *mhz);
typedef int nvml_bits_call(nvml_handle card, unsigned long long *bits);
typedef int nvml_version_call(char *version, unsigned size);

typedef const char *nvml_explain_call(int result);
