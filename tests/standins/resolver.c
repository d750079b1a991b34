#include "tests/standins/resolver.h"

#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

atomic_bool lookups_may_end;
atomic_uint lookups;

// This takes the place of the C library's.
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req, struct addrinfo **pai)
{
    __typeof__(getaddrinfo) *real = dlsym(RTLD_NEXT, "getaddrinfo");
    const char *suffix = name ? strstr(name, ".test") : NULL;
    if (!suffix || req->ai_flags & AI_NUMERICHOST)
        return real(name, service, req, pai);
    lookups++;
    while (strcmp(name, "hangs.test") == 0 && !lookups_may_end)
        usleep(1000);
    char list[NI_MAXHOST], *rest = list;
    snprintf(list, sizeof list, "%.*s", (int)(suffix - name), name);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST};
    for (; rest; pai = &(*pai)->ai_next)
        if (real(strsep(&rest, "+"), service, &hints, pai) != 0)
            return EAI_NONAME;
    return 0;
}
