#include "config/pools.h"

#include <string.h>

#include "config/pool_values.h"
#include "config/text.h"
#include "config/url.h"

// The name of a value that the URL gave, and that one of the pool's own options has changed since. NULL if
// there is none.
static const char *value_changed_since(const struct url *url, const struct pool_settings *from_url,
                                       const struct pool_draft *pool)
{
    const struct pool_settings *now = &pool->settings;
    if (*url->user && strcmp(from_url->user, now->user) != 0)
        return "user";
    if (*url->worker && strcmp(from_url->worker, now->worker) != 0)
        return "worker";
    if (url->has_password && (strcmp(from_url->password, now->password) != 0 || pool->absent_credential))
        return "password";
    if (url->address.port && from_url->address.port != now->address.port)
        return "port";
    if (pool->dialect_by_scheme && from_url->ethereum_dialect != now->ethereum_dialect)
        return "dialect";
    return url->asks_for_extranonces && now->no_extranonce_subscribe ? "extranonce subscription" : NULL;
}

static bool is_in_layer(const struct entry *entry, int source, int index)
{
    return entry->source == source && entry->pool == index && (entry->option->traits & PER_POOL);
}

// A layer that says which certificates to trust says all of it. Otherwise a default tls-insecure would undo a
// pool's own tls-ca.
static void forget_replaced_trust(const struct draft *draft, int source, int index, struct tls_settings *tls)
{
    bool on;
    FOR_EACH_ENTRY (entry, draft)
        if (is_in_layer(entry, source, index) && (entry->option->traits & NAMES_TRUST) &&
            (!text_is_switch(entry->value, &on) || on))
            *tls = (struct tls_settings){.enabled = tls->enabled};
}

// A layer is the options that one source gave to one pool, or with NO_POOL to every pool. The URL is applied
// first, so that the order of the keys in a section does not count.
static bool apply_layer(const struct draft *draft, int source, int index, struct pool_draft *pool,
                        struct error *error)
{
    forget_replaced_trust(draft, source, index, &pool->settings.tls);
    const struct entry *url_entry = index == NO_POOL ? NULL : draft_url_of_pool(draft, source, index);
    struct url url;
    if (url_entry && (!draft_apply(url_entry, pool, error) || !url_read(url_entry->value, &url, error)))
        return false;
    const struct pool_settings from_url = pool->settings;
    FOR_EACH_ENTRY (entry, draft) {
        if (!is_in_layer(entry, source, index) || (entry->option->traits & OPENS_POOL))
            continue;
        if (!draft_apply(entry, pool, error))
            return false;
        const char *changed = url_entry ? value_changed_since(&url, &from_url, pool) : NULL;
        if (changed)
            return fail(error, "%s: the pool has another %s in its address, at %s; keep one of the two",
                        entry->place, changed, url_entry->place);
    }
    return true;
}

// A pool's own options beat the defaults of its source, and a later source's defaults beat both.
static bool build_pool(const struct draft *draft, int source, int index, struct pool_draft *pool,
                       struct error *error)
{
    memset(pool, 0, sizeof *pool);
    for (int layer = 0; layer < SOURCES; layer++)
        if (!apply_layer(draft, layer, NO_POOL, pool, error) ||
            (layer == source && !apply_layer(draft, layer, index, pool, error)))
            return false;
    return true;
}

// The worker goes with the user. The password does not, because it would be handed to another pool.
static void lend_user(const struct pool_settings *lender, struct pool_settings *pool)
{
    memcpy(pool->user, lender->user, LOGIN_SIZE);
    pool->user_is_key = lender->user_is_key;
    pool->user_is_whole = lender->user_is_whole;
    if (!*pool->worker)
        memcpy(pool->worker, lender->worker, LOGIN_SIZE);
}

static bool names_another_coin(const struct draft *draft, int source, int earlier)
{
    const struct entry *named[2];
    for (int i = 0; i < 2; i++) {
        named[i] = draft_find(draft, i ? earlier : source, "coin");
        named[i] = named[i] ? named[i] : draft_find(draft, i ? earlier : source, "algo");
    }
    return named[0] && named[1] && strcasecmp(named[0]->value, named[1]->value) != 0;
}

// The first pool of a source takes the user of the first pool that it replaces, unless it is in a file for
// another coin.
static bool borrow_replaced_user(const struct draft *draft, int source, struct pool_settings *pool,
                                 struct error *error)
{
    struct pool_draft replaced;
    for (int earlier = source; !*pool->user && (earlier = draft_source_of_pools(draft, earlier)) >= 0;) {
        if (source != FROM_COMMAND_LINE && names_another_coin(draft, source, earlier))
            break;
        if (!build_pool(draft, earlier, 0, &replaced, error))
            return false;
        if (*replaced.settings.user)
            lend_user(&replaced.settings, pool);
    }
    return true;
}

static bool check_pool(struct draft *draft, struct pool_draft *pool, const char *place, struct error *error)
{
    struct pool_settings *settings = &pool->settings;
    struct tls_settings *tls = &settings->tls;
    const char *host = settings->address.host;
    enum protocol protocol = draft->config->stratum.algo->protocol;
    if (!settings->address.port)
        return fail(error, "%s: the port is missing; the form is HOST:PORT", place);
    if (!*settings->user)
        return fail(error,
                    "%s: %s has no user; give the wallet with -u or `user =`, before the first pool if it is "
                    "for them all",
                    place, host);
    if (settings->ethereum_dialect == ETHEREUM_NICEHASH && protocol != PROTOCOL_ETHEREUM)
        return fail(error,
                    "%s: stratum2 is NiceHash's Ethash dialect, and adit has no Stratum V2; use stratum+%s",
                    place, tls->enabled ? "ssl" : "tcp");

    if (pool->absent_credential && draft->config->command == COMMAND_CHECK_CONFIG)
        draft_warn(draft, "%s: the credential %s can be checked only inside the service", place,
                   pool->absent_credential);
    else if (pool->absent_credential)
        return fail(error,
                    "%s: systemd gave this process no credentials; the unit needs LoadCredential=%s:FILE",
                    place, pool->absent_credential);

    bool names_trust = tls->pinned || tls->insecure || *tls->ca_file;
    if (!pool->tls_chosen)
        tls->enabled = names_trust || protocol == PROTOCOL_BEAM;
    if (names_trust && !tls->enabled)
        draft_warn(draft, "%s: %s is reached without TLS, so its TLS options have no effect", place, host);
    tls->insecure &= !tls->pinned;
    return true;
}

void pools_check_values(struct draft *draft)
{
    int source = draft_source_of_pools(draft, SOURCES);
    struct error error;
    FOR_EACH_ENTRY (entry, draft) {
        bool is_replaced = entry->pool != NO_POOL && entry->source != source;
        if ((entry->option->traits & PER_POOL) && option_serves(entry->option, draft->config->command) &&
            !is_replaced && !draft_apply(entry, &(struct pool_draft){0}, &error))
            draft_mistake(draft, "%s", error.text);
    }
}

bool pools_settle(struct draft *draft, struct error *error)
{
    struct stratum_settings *stratum = &draft->config->stratum;
    int source = draft_source_of_pools(draft, SOURCES);
    struct pool_draft pool;
    for (int index = 0; index < draft->pools[source]; index++) {
        if (!build_pool(draft, source, index, &pool, error))
            return false;
        if (index == 0 && !borrow_replaced_user(draft, source, &pool.settings, error))
            return false;
        if (index > 0 && !*pool.settings.user)
            lend_user(&stratum->pools[0], &pool.settings);
        if (!check_pool(draft, &pool, draft_url_of_pool(draft, source, index)->place, error))
            return false;
        stratum->pools[stratum->pool_count++] = pool.settings;
    }
    return true;
}
