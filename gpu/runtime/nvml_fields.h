// The readings that NVML gives only in a structure. Its layout must come from NVIDIA's <nvml.h>, which cannot
// be included beside nvml_calls.h, so these have a file of their own.
#pragma once

// `get_field_values` is NVML's nvmlDeviceGetFieldValues, or NULL. Returns NAN if the driver does not tell, as
// on most GeForce cards, or if adit was built without <nvml.h>.
double nvml_memory_celsius(void *get_field_values, void *card);
