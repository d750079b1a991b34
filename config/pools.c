#include "config/pools.h"

#include <stdlib.h>
#include <string.h>

#include "config/spelling.h"
#include "config/url.h"
#include "config/values.h"
#include "gpu/base/bytes.h"

// Each miner has its own names for Ethash's dialects, and pools' pages copy them.
static const struct scheme {
    const char *name, *aliases;
    bool tls;
    enum ethereum_dialect dialect;
} schemes[] = {
    {"stratum+tcp", "tcp stratum", false, ETHEREUM_DETECT},
    {"stratum+ssl", "stratums ssl tls", true, ETHEREUM_DETECT},
    {"stratum1+tcp", "ethproxy+tcp", false, ETHEREUM_PROXY},
    {"stratum1+ssl", "ethproxy+ssl", true, ETHEREUM_PROXY},
    {"stratum2+tcp", "ethstratum+tcp nicehash+tcp", false, ETHEREUM_NICEHASH},
    {"stratum2+ssl", "ethstratum+ssl nicehash+ssl", true, ETHEREUM_NICEHASH},
};

static bool take_scheme(struct pool_draft *pool, const struct url *url, struct error *error)
{
    char name[sizeof url->scheme];
    int stem = (int)strcspn(url->scheme, "+");
    const char *transport = url->scheme + stem;
    snprintf(name, sizeof name, "%.*s%s", stem, url->scheme,
             is_one_of(transport, "+tls +tls12 +tcps") ? "+ssl" : transport);
    struct spelling spelling = {.typed = name};
    for (const struct scheme *scheme = schemes; scheme < schemes + COUNT_OF(schemes); scheme++) {
        if (is_one_of(name, scheme->name) || is_one_of(name, scheme->aliases)) {
            pool->settings.tls.enabled = pool->tls_by_scheme = scheme->tls;
            pool->settings.ethereum_dialect = scheme->dialect;
            return pool->tls_chosen = true;
        }
        spelling_offer(&spelling, scheme->name, scheme->name);
        spelling_offer(&spelling, scheme->aliases, scheme->name);
    }
    return fail(error, "unknown scheme %s://%s", url->scheme, spelling_hint(&spelling, ""));
}

bool read_pool_url(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    struct pool_draft *pool = field;
    struct pool_settings *settings = &pool->settings;
    struct url url;
    if (!url_read(text, &url, error) || (*url.scheme && !take_scheme(pool, &url, error)))
        return false;
    if (!url.address.port)
        url.address.port = settings->address.port;
    settings->address = url.address;
    if (url.has_password)
        memcpy(settings->password, url.password, LOGIN_SIZE);
    return !*url.user || read_pool_user(option, url.user, pool, error);
}

bool read_pool_port(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    uint64_t port;
    if (!read_number(option, text, &port, error))
        return false;
    ((struct pool_draft *)field)->settings.address.port = (uint16_t)port;
    return true;
}

bool read_pool_user(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct pool_draft *pool = field;
    pool->keyed = false;
    // An unset shell variable must not hand the shares to whichever wallet is the default.
    if (!*text)
        return fail(error, "is empty");
    return value_is_text(text, error) && value_copy(pool->settings.user, LOGIN_SIZE, text, error);
}

bool read_pool_key(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    return ((struct pool_draft *)field)->keyed = read_pool_user(option, text, field, error);
}

bool read_pool_tls(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    struct pool_draft *pool = field;
    pool->tls_chosen = true;
    return read_switch(option, text, &pool->settings.tls.enabled, error) &&
           (pool->settings.tls.enabled || !pool->tls_by_scheme ||
            fail(error, "is off, but the URL's scheme asks for TLS; change one of them"));
}

bool read_password_file(const struct option_spec *option, const char *path, void *field, struct error *error)
{
    (void)option;
    size_t size;
    char *text = value_load_file(path, 2 * LOGIN_SIZE, &size, error);
    if (!text)
        return false;
    while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        text[--size] = '\0';
    bool good = (strlen(text) == size || fail(error, "UTF-8 text is expected")) &&
                (size || fail(error, "is empty")) && value_is_text(text, error) &&
                value_copy(field, LOGIN_SIZE, text, error);
    free(text);
    return good || fail(error, "%s: %s", path, error->text);
}

bool read_password_credential(const struct option_spec *option, const char *name, void *field,
                              struct error *error)
{
    struct pool_draft *pool = field;
    const char *folder = getenv("CREDENTIALS_DIRECTORY");
    char path[PATH_SIZE];
    if (!*name || strchr(name, '/') || strlen(name) > 255)
        return fail(error, "takes the name of a credential; for a path, use pass-file");
    if (!folder) {
        pool->absent_credential = name;
        return true;
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return read_password_file(option, path, pool->settings.password, error);
}

// Takes what adit logs, and what `openssl x509 -fingerprint -sha256` prints after its equals sign.
bool read_fingerprint(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct tls_settings *tls = field;
    char digits[HEX_SIZE(FINGERPRINT_SIZE) + 1] = "";
    tls->pinned = true;
    text += strncasecmp(text, "sha256:", 7) == 0 ? 7 : 0;
    for (size_t length = 0; *text && length < sizeof digits - 1; text++)
        if (*text != ':')
            digits[length++] = *text;
    return hex_decode_exactly(digits, tls->fingerprint, FINGERPRINT_SIZE) ||
           fail(error, "a SHA-256 fingerprint has 64 hex digits, with or without colons");
}

bool read_proxy(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct proxy_settings *proxy = field;
    struct url url;
    memset(proxy, 0, sizeof *proxy);
    if (is_one_of(text, "off none"))
        return true;
    if (!url_read(text, &url, error))
        return false;
    if (*url.scheme && !is_one_of(url.scheme, "socks5 socks5h"))
        return fail(error, "the proxy must speak SOCKS5; did you mean socks5://?");
    if (!url.address.port)
        return fail(error, "the port is missing; the form is HOST:PORT");
    proxy->address = url.address;
    return (value_copy(proxy->user, sizeof proxy->user, url.user, error) &&
            value_copy(proxy->password, sizeof proxy->password, url.password, error)) ||
           fail(error, "the login %s", error->text);
}

// Applies the options that one source gave to one pool, or to every pool. The URL goes first, so that the
// order of keys in a section does not count. A layer that says whom to trust says all of it, so that a pool's
// own tls-ca is not undone by a default tls-insecure.
static bool apply_layer(const struct draft *draft, enum source source, int index, struct pool_draft *pool,
                        struct error *error)
{
    const struct entry *entries[ENTRIES_MAX];
    size_t count = 0;
    for (const struct entry *entry = draft->entries; entry < draft->entries + draft->count; entry++) {
        unsigned traits = entry->option->traits;
        bool on;
        if (entry->source != source || entry->pool != index || !(traits & PER_POOL))
            continue;
        if ((traits & NAMES_TRUST) && (!value_is_switch(entry->value, &on) || on))
            pool->settings.tls = (struct tls_settings){.enabled = pool->settings.tls.enabled};
        if (!(traits & OPENS_POOL))
            entries[count++] = entry;
        else if (!draft_apply(entry, pool, error))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!draft_apply(entries[i], pool, error))
            return false;
    return true;
}

// A pool's own options beat its source's defaults, and the command line beats the file.
static bool build_pool(const struct draft *draft, enum source source, int index, struct pool_draft *pool,
                       struct error *error)
{
    memset(pool, 0, sizeof *pool);
    for (enum source layer = 0; layer < SOURCES; layer++)
        if (!apply_layer(draft, layer, NO_POOL, pool, error) ||
            (layer == source && !apply_layer(draft, layer, index, pool, error)))
            return false;
    return true;
}

static const char *place_of_url(const struct draft *draft, enum source source, int index)
{
    const struct entry *entry = draft->entries;
    while (entry->source != source || entry->pool != index || !(entry->option->traits & OPENS_POOL))
        entry++;
    return entry->place;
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

bool pools_settle(struct draft *draft, struct error *error)
{
    struct config *config = draft->config;
    enum source source = draft->pools[FROM_COMMAND_LINE] ? FROM_COMMAND_LINE : FROM_FILE;
    struct pool_draft pool, first = {0};
    for (int index = 0; index < draft->pools[source]; index++) {
        if (!build_pool(draft, source, index, &pool, error))
            return false;
        if (!*pool.settings.user) {
            if (index == 0 && draft->pools[FROM_FILE] && !build_pool(draft, FROM_FILE, 0, &first, error))
                return false;
            memcpy(pool.settings.user, first.settings.user, LOGIN_SIZE);
            pool.keyed = first.keyed;
        }
        if (!check_pool(draft, &pool, place_of_url(draft, source, index), error))
            return false;
        if (index == 0)
            first = pool;
        config->user_is_key[index] = pool.keyed;
        config->stratum.pools[config->stratum.pool_count++] = pool.settings;
    }
    return true;
}
