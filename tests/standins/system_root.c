// Test programs find /sys, /dev and /run in the folder $ADIT_SYSTEM_ROOT, or else in that of the stand-in
// cards, and never this machine's own.
#include <stdlib.h>

#include "gpu/runtime/sysfs.h"

const char *system_root(void)
{
    const char *root = getenv("ADIT_SYSTEM_ROOT");
    root = root ? root : getenv("ADIT_STANDIN_GPUS");
    return root ? root : "/nonexistent";
}
