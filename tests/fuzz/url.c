// The address of an accepted URL must read back the same, and hiding its password must leave none of it.
#include "config/url.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = must(strndup((const char *)bytes, size)), address[ADDRESS_TEXT_SIZE];
    struct url url, again;
    struct error error;
    bool good = url_read(text, &url, &error);
    if (good && url.address.port &&
        (!url_read(address_format(address, &url.address), &again, &error) ||
         strcmp(again.address.host, url.address.host) != 0 || again.address.port != url.address.port))
        abort();

    size_t start = 0, length = url_find_password(text, &start);
    memset(text + start, '*', length);
    if (good && url_read(text, &again, &error) && again.password[strspn(again.password, "*")])
        abort();
    free(text);
    return 0;
}
