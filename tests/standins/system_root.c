// Test programs find /sys and /dev in the folder $ADIT_SYSTEM_ROOT, and never this machine's own.
#include <stdlib.h>

#include "gpu/runtime/sysfs.h"

const char *system_root(void)
{
    const char *root = getenv("ADIT_SYSTEM_ROOT");
    return root ? root : "/nonexistent";
}
