// The input's first line is a password, and the rest a pool's text.
#include "stratum/secrets.h"

#include <stdlib.h>

#include "gpu/base/error.h"

enum { ALWAYS_HIDDEN_SIZE = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct pool_settings pool;
    char *text = must(strndup((const char *)data, size)), shown[256];
    snprintf(pool.password, sizeof pool.password, "%.*s", (int)strcspn(text, "\n"), text);
    secrets_hide(&pool, text, shown, sizeof shown);
    if (strlen(pool.password) >= ALWAYS_HIDDEN_SIZE && !strchr(pool.password, '*') &&
        strstr(shown, pool.password))
        abort();
    free(text);
    return 0;
}
