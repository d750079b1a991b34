// Any file is refused with a reason, or comes to settings that the miner can use.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config/config.h"

static bool is_usable(const struct config *config)
{
    const struct stratum_settings *stratum = &config->stratum;
    struct card_settings card = card_settings_for(config, &(struct device){.is_gpu = true, .label = "gpu0"});
    for (const struct pool_settings *pool = stratum->pools; pool < stratum->pools + stratum->pool_count;
         pool++)
        if (!*pool->address.host || !pool->address.port || !*pool->user || strpbrk(pool->user, "\r\n"))
            return false;
    return stratum->algo && stratum->pool_count && stratum->job_timeout > 0 &&
           strlen(stratum->personal) % PERSONAL_SIZE == 0 &&
           (!card.temp_stop || card.temp_start < card.temp_stop);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static struct config config;
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("adit.conf", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
        unsetenv("CREDENTIALS_DIRECTORY");
    }
    // pass-file and its alias would open whatever path the fuzzer makes up.
    for (size_t i = 0; i + 4 <= size; i++)
        if (strncasecmp((const char *)bytes + i, "file", 4) == 0)
            return 0;
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, size, 0) != (ssize_t)size)
        abort();

    struct error error = {0};
    if (config_read(&config, 3, (char *[]){"adit", "-c", path}, &error) ? !is_usable(&config) : !*error.text)
        abort();
    return 0;
}
