#include "config/pool_values.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/spelling.h"
#include "config/text.h"
#include "config/text_file.h"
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
            pool->dialect_by_scheme = scheme->dialect != ETHEREUM_DETECT;
            if (pool->dialect_by_scheme)
                pool->settings.ethereum_dialect = scheme->dialect;
            return pool->tls_chosen = true;
        }
        spelling_offer(&spelling, scheme->name, scheme->name);
        spelling_offer(&spelling, scheme->aliases, scheme->name);
    }
    const char *hint = spelling_hint(&spelling, "");
    return fail(error, "unknown scheme %s://%s", url->scheme,
                *hint ? hint : "; use stratum+tcp or stratum+ssl");
}

// Copies a user or a worker, with the rig's short host name in place of each %HOSTNAME%.
static bool copy_login(char field[LOGIN_SIZE], const char *text, struct error *error)
{
    size_t length = strlen(text);
    if (length && (*text == ' ' || text[length - 1] == ' '))
        return fail(error, "begins or ends with a space, which the pool would take as part of the name");
    if (!text_check_plain(text, error))
        return false;
    char host[HOST_NAME_MAX + 1] = "", *whole;
    gethostname(host, sizeof host - 1);
    FILE *out = must(open_memstream(&whole, &length));
    for (const char *mark; (mark = strcasestr(text, HOSTNAME_MARK)); text = mark + strlen(HOSTNAME_MARK))
        fprintf(out, "%.*s%.*s", (int)(mark - text), text, (int)strcspn(host, "."), host);
    fputs(text, out);
    fclose(out);
    bool fits = text_check_line(whole, error) && text_copy(field, LOGIN_SIZE, whole, error);
    free(whole);
    return fits;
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
    settings->no_extranonce_subscribe &= !url.asks_for_extranonces;
    if (url.has_password) {
        memcpy(settings->password, url.password, LOGIN_SIZE);
        pool->absent_credential = NULL;
    }
    if (!*url.user)
        return true;
    if (!read_pool_user(option, url.user, pool, error))
        return false;
    settings->user_is_whole = url.user_is_whole;
    return !*url.worker || copy_login(settings->worker, url.worker, error);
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
    pool->settings.user_is_key = pool->settings.user_is_whole = false;
    // An unset shell variable must not hand the shares to whichever wallet is the default.
    if (!*text)
        return fail(error, "is empty");
    if (strchr("\"'", *text) && text[strlen(text) - 1] == *text)
        return fail(error, "has quotes (%c) around it that no shell took away; delete them", *text);
    return copy_login(pool->settings.user, text, error);
}

bool read_pool_key(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    struct pool_draft *pool = field;
    pool->settings.user_is_key = read_pool_user(option, text, field, error);
    return pool->settings.user_is_key;
}

bool read_pool_worker(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    return copy_login(((struct pool_draft *)field)->settings.worker, text, error);
}

// A password may hold any character. Smart quotes around it, though, were meant for the shell.
bool read_pool_password(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    (void)option;
    struct pool_draft *pool = field;
    pool->absent_credential = NULL;
    if (strncmp(text, "\u201c", 3) == 0 || strncmp(text, "\u2018", 3) == 0 || strstr(text, "\u200b")) {
        text_check_plain(text, error);
        return fail(error, "%s. If it does belong to the password, use --pass-file", error->text);
    }
    return text_check_line(text, error) && text_copy(pool->settings.password, LOGIN_SIZE, text, error);
}

// The names are lolMiner's and GMiner's.
bool read_ethereum_dialect(const struct option_spec *option, const char *text, void *field,
                           struct error *error)
{
    (void)option;
    enum ethereum_dialect *dialect = field;
    if (is_one_of(text, "ethproxy proxy"))
        *dialect = ETHEREUM_PROXY;
    else if (is_one_of(text, "ethv1 stratum nicehash"))
        *dialect = ETHEREUM_NICEHASH;
    else if (is_one_of(text, "auto"))
        *dialect = ETHEREUM_DETECT;
    else
        return fail(error, "'%.40s' is not ETHPROXY, ETHV1 or auto", text);
    return true;
}

bool read_pool_tls(const struct option_spec *option, const char *text, void *field, struct error *error)
{
    struct pool_draft *pool = field;
    pool->tls_chosen = true;
    if (!read_switch(option, text, &pool->settings.tls.enabled, error))
        return false;
    if (pool->tls_by_scheme && !pool->settings.tls.enabled)
        return fail(error, "is off, but the URL's scheme asks for TLS; change one of them");
    return true;
}

static bool take_password_line(struct pool_draft *pool, char *text, size_t size, struct error *error)
{
    while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        text[--size] = '\0';
    if (strlen(text) != size)
        return fail(error, "UTF-8 text is expected");
    if (!size)
        return fail(error, "is empty");
    pool->absent_credential = NULL;
    return text_check_line(text, error) && text_copy(pool->settings.password, LOGIN_SIZE, text, error);
}

bool read_password_file(const struct option_spec *option, const char *path, void *field, struct error *error)
{
    (void)option;
    size_t size;
    char *text = text_file_load(path, 2 * LOGIN_SIZE, &size, error);
    if (!text)
        return false;
    bool taken = take_password_line(field, text, size, error);
    free(text);
    return taken || fail(error, "%s: %s", path, error->text);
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
    return read_password_file(option, path, pool, error);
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
    return (text_copy(proxy->user, sizeof proxy->user, url.user, error) &&
            text_copy(proxy->password, sizeof proxy->password, url.password, error)) ||
           fail(error, "the login %s", error->text);
}
