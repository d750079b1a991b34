#include "gpu/runtime/vendor.cuh"

bool cuda_list_devices(device *devices, size_t capacity, size_t *count, error *error)
{
    int found = 0;
    if (vendor::Status status = vendor::count_devices(&found))
        return vendor::explain(status, error);
    for (*count = 0; *count < size_t(found) && *count < capacity; ++*count) {
        device *gpu = &devices[*count];
        *gpu = {};
        gpu->is_gpu = true;
        gpu->ordinal = int(*count);
        snprintf(gpu->label, sizeof gpu->label, "gpu%d", gpu->ordinal);
        if (vendor::Status status = vendor::describe_device(gpu->ordinal, gpu))
            return vendor::explain(status, error);
    }
    return true;
}
