#include "gpu/runtime/nvml_fields.h"

#include <math.h>

#if __has_include(<nvml.h>)
#include <nvml.h>

double nvml_memory_celsius(void *get_field_values, void *card)
{
    __typeof__(nvmlDeviceGetFieldValues) *get = get_field_values;
    nvmlFieldValue_t field = {.fieldId = NVML_FI_DEV_MEMORY_TEMP};
    if (!get || get(card, 1, &field) != NVML_SUCCESS || field.nvmlReturn != NVML_SUCCESS ||
        field.valueType != NVML_VALUE_TYPE_UNSIGNED_INT)
        return NAN;
    // Some cards without the sensor answer with 0.
    return field.value.uiVal ? (double)field.value.uiVal : NAN;
}
#else
double nvml_memory_celsius(void *get_field_values, void *card)
{
    (void)get_field_values, (void)card;
    return NAN;
}
#endif
