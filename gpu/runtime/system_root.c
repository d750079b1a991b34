#include "gpu/runtime/sysfs.h"

const char *system_root(void)
{
    return "";
}
