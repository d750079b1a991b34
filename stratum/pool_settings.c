#include "stratum/pool_settings.h"

#include <string.h>

#define SAME(member) (a->member == b->member)
#define SAME_TEXT(member) (strcmp(a->member, b->member) == 0)

bool pool_settings_equal(const struct pool_settings *a, const struct pool_settings *b)
{
    return SAME_TEXT(address.host) && SAME(address.port) && SAME_TEXT(user) && SAME_TEXT(password) &&
           SAME_TEXT(worker) && SAME(user_is_whole) && SAME(user_is_key) && SAME(ethereum_dialect) &&
           SAME(no_extranonce_subscribe) && SAME(tls.enabled) && SAME(tls.insecure) && SAME(tls.pinned) &&
           SAME_TEXT(tls.ca_file) && memcmp(a->tls.fingerprint, b->tls.fingerprint, FINGERPRINT_SIZE) == 0 &&
           SAME_TEXT(proxy.address.host) && SAME(proxy.address.port) && SAME_TEXT(proxy.user) &&
           SAME_TEXT(proxy.password);
}
