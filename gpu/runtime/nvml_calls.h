// The calls of NVML that adit makes. Its header is not in every CUDA toolkit, so they are declared here, and
// they take only numbers and strings. A call that takes a structure must get it from NVIDIA's <nvml.h>.
#pragma once

enum { NVML_SUCCESS = 0, NVML_TEMPERATURE_GPU = 0 };

typedef struct nvml_card *nvml_handle;

// These return NVML_SUCCESS or the number of an error.
typedef int nvml_plain_call(void);
typedef int nvml_find_call(const char *id, nvml_handle *card);
typedef int nvml_temperature_call(nvml_handle card, int sensor, unsigned *celsius);
typedef int nvml_value_call(nvml_handle card, unsigned *value);

typedef const char *nvml_explain_call(int result);
