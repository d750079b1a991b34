#include "stratum/pool_settings.h"

#include <jansson.h>
#include <string.h>

bool pool_settings_check(const struct pool_settings *pool, struct error *error)
{
    json_t *texts = json_pack("[ssss]", pool->address.host, pool->user, pool->password, pool->worker);
    bool carried = texts;
    json_decref(texts);
    return carried || fail(error, "the host, user, password or worker of the pool %s is not UTF-8 text",
                           pool->address.host);
}

#define SAME(member) (a->member == b->member)
#define SAME_TEXT(member) (strcmp(a->member, b->member) == 0)

bool pool_settings_equal(const struct pool_settings *a, const struct pool_settings *b)
{
    return SAME_TEXT(address.host) && SAME(address.port) && SAME_TEXT(user) && SAME_TEXT(password) &&
           SAME_TEXT(worker) && SAME(ethereum_dialect) && SAME(no_extranonce_subscribe) &&
           SAME(tls.enabled) && SAME(tls.insecure) && SAME(tls.pinned) && SAME_TEXT(tls.ca_file) &&
           memcmp(a->tls.fingerprint, b->tls.fingerprint, FINGERPRINT_SIZE) == 0 &&
           SAME_TEXT(proxy.address.host) && SAME(proxy.address.port) && SAME_TEXT(proxy.user) &&
           SAME_TEXT(proxy.password);
}
