// The stand-in's calls that take a structure, and so need NVIDIA's header.
#include "tests/nvml/card.h"

#if __has_include(<nvml.h>)
#include <nvml.h>

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int valuesCount, nvmlFieldValue_t *values)
{
    for (nvmlFieldValue_t *field = values; field < values + valuesCount; field++) {
        field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
        field->nvmlReturn = field->fieldId == NVML_FI_DEV_MEMORY_TEMP
                                ? standin_read_named(device, "memory_celsius", &field->value.uiVal)
                                : NVML_ERROR_NOT_SUPPORTED;
    }
    return NVML_SUCCESS;
}
#endif
