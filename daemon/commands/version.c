#include <stdio.h>

#include "daemon/commands/commands.h"
#include "version.h"

int command_version(const struct config *config)
{
    (void)config;
    printf("adit %s (commit %s)\nCUDA: %s\nGPU generations: %s\nAMD chips: %s\n", ADIT_VERSION, ADIT_COMMIT,
           ADIT_CUDA_VERSION, ADIT_CUDA_ARCHS, ADIT_AMD_CHIPS);
    return EXIT_DONE;
}
