#include "config/url.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "config/spelling.h"
#include "config/text.h"
#include "gpu/base/bytes.h"

#define PATH_ADVICE "give the whole login with -u, and a password with --pass"

static const char *after_scheme(const char *text)
{
    size_t length = strspn(text, LETTERS DIGITS "+-.");
    return strncmp(text + length, "://", 3) == 0 ? text + length + 3 : text;
}

static bool percent_decode(const char *text, const char *end, char decoded[LOGIN_SIZE], struct error *error)
{
    const char *plain_until = text; // the signs of %HOSTNAME% are no escapes
    for (size_t length = 0; text < end; length++) {
        if (length == LOGIN_SIZE - 1)
            return fail(error, "the login is longer than %d bytes", LOGIN_SIZE - 1);
        if (strncasecmp(text, HOSTNAME_MARK, strlen(HOSTNAME_MARK)) == 0)
            plain_until = text + strlen(HOSTNAME_MARK);
        uint8_t byte = (uint8_t)*text++;
        if (byte == '%' && text > plain_until) {
            if (end - text < 2 || !hex_decode_exactly((char[]){text[0], text[1], 0}, &byte, 1) || !byte)
                return fail(error,
                            "a %% in the login must have two hex digits; write %%25 for the sign itself");
            text += 2;
        }
        decoded[length] = (char)byte;
    }
    return text_check_line(decoded, error);
}

// Whoever encodes the dots of a name as %2e means the one plain dot after them to set off the worker. Returns
// that dot, or NULL. A plain dot that is the first after an @ belongs to an e-mail address.
static const char *find_worker_dot(const char *user, const char *end)
{
    const char *dot = memchr(user, '.', (size_t)(end - user));
    if (!dot || dot + 1 == end || dot + 1 + strcspn(dot + 1, ".@/;") < end)
        return NULL;
    bool follows_encoded_dot = false;
    for (const char *c = user; c < dot; c++)
        if (strncasecmp(c, "%2e", 3) == 0)
            follows_encoded_dot = true;
        else if (*c == '@' || strncmp(c, "%40", 3) == 0)
            follows_encoded_dot = false;
    return follows_encoded_dot ? dot : NULL;
}

static bool read_login(const char *text, const char *end, struct url *url, struct error *error)
{
    const char *colon = memchr(text, ':', (size_t)(end - text)), *user_end = colon ? colon : end;
    const char *encoded_dot = strcasestr(text, "%2e"), *worker_dot = find_worker_dot(text, user_end);
    url->has_password = colon != NULL;
    url->user_is_whole = encoded_dot && encoded_dot < user_end;
    return percent_decode(text, worker_dot ? worker_dot : user_end, url->user, error) &&
           (!worker_dot || percent_decode(worker_dot + 1, user_end, url->worker, error)) &&
           (!colon || percent_decode(colon + 1, end, url->password, error));
}

// A zone, as in fe80::1%eth0, is left to the resolver.
static bool is_ipv6(const char *host)
{
    char bare[HOST_SIZE];
    size_t length = strcspn(host, "%");
    snprintf(bare, sizeof bare, "%.*s", (int)length, host);
    return inet_pton(AF_INET6, bare, &(struct in6_addr){0}) == 1 &&
           !host[length + strspn(host + length, LETTERS DIGITS "%-_.")];
}

// NiceHash prints its addresses with #xnsub, which asks some miners to subscribe to new extranonces.
// #skipcbcheck turns off a check that only cgminer makes.
static bool read_suffix(const char *suffix, struct url *url, struct error *error)
{
    for (const char *rest = suffix; *(rest += strspn(rest, "/#"));) {
        size_t length = strcspn(rest, "/#");
        if (!spelled_as(rest, length, "xnsub skipcbcheck"))
            return fail(error, "nothing may follow HOST:PORT, but here is the path '%.60s'; " PATH_ADVICE,
                        suffix);
        url->asks_for_extranonces |= spelled_as(rest, length, "xnsub");
        rest += length;
    }
    return true;
}

static bool read_address(const char *text, struct url *url, struct error *error)
{
    struct address *address = &url->address;
    bool bracketed = *text == '[';
    text += bracketed;
    size_t length = strcspn(text, bracketed ? "]" : ":/#");
    if (length >= HOST_SIZE)
        return fail(error, "the host name is longer than %d bytes", HOST_SIZE - 1);
    memcpy(address->host, text, length);
    text += length;
    if (bracketed && (*text++ != ']' || !is_ipv6(address->host)))
        return fail(error, "brackets must hold an IPv6 address, as in [::1]:3333");
    if (strncmp(text, ":/", 2) == 0 || strncmp(text, "//", 2) == 0)
        return fail(error, "a scheme ends in ://, as in stratum+tcp://HOST:PORT");
    if (!bracketed && strchr(text, ':') != strrchr(text, ':'))
        return fail(error, "too many colons; each address needs an option of its own, and an IPv6 one needs "
                           "brackets, as in [::1]:3333");
    if (!length)
        return fail(error, "the host is missing; the form is HOST:PORT");
    if (!bracketed && strspn(address->host, LETTERS DIGITS "-_.") != length)
        return fail(error, "a host name has only letters, digits, dots, hyphens and underscores");

    if (*text == ':') {
        uint64_t port;
        text = text_scan_number(text + 1, 10, &port);
        if (!text || port < 1 || port > UINT16_MAX)
            return fail(error, "the port must be a number from 1 to 65535");
        address->port = (uint16_t)port;
    }
    if (*text && !strchr("/#?", *text))
        return fail(error, "nothing may follow HOST:PORT; each address needs an option of its own");
    return read_suffix(text, url, error);
}

// The login ends at the last @, so that it may hold any character. But in W@pool:9999/rig/me@example.com that
// @ is part of a path, and example.com is no pool. Returns the path if what stands before it is an address
// too.
static const char *find_path_with_at_sign(const char *text, const char *last_at)
{
    bool last_has_port = strchr(last_at, ':') && last_at[1] != '[';
    for (const char *path = text; (path += strcspn(path, "/?#")) < last_at; path++) {
        const char *at = memrchr(text, '@', (size_t)(path - text)), *host = at ? at + 1 : text;
        const char *colon = memrchr(host, ':', (size_t)(path - host));
        bool has_port = colon && colon + 1 < path && colon + 1 + strspn(colon + 1, DIGITS) == path;
        bool has_dot = memchr(host, '.', (size_t)(path - host));
        // USER:1234/x@HOST:PORT is plainly a login with a password, unless USER looks like a host.
        bool is_host = colon && host + strspn(host, LETTERS DIGITS "-.") == colon && has_dot;
        if ((has_port && (at || is_host || !last_has_port)) || (!last_has_port && (at || has_dot)))
            return path;
    }
    return NULL;
}

bool url_read(const char *text, struct url *url, struct error *error)
{
    memset(url, 0, sizeof *url);
    const char *rest = after_scheme(text), *at = strrchr(rest, '@');
    if (rest != text)
        snprintf(url->scheme, sizeof url->scheme, "%.*s", (int)(rest - text - 3), text);
    const char *path = at ? find_path_with_at_sign(rest, at) : NULL;
    if (path) {
        // In USER:1234/x@HOST:PORT, what looks like a path may be the end of a password.
        bool may_be_secret = !memchr(rest, '@', (size_t)(path - rest)) && strchr(at, ':');
        return fail(error,
                    "can be read in two ways: the path '%.60s' follows the pool, or its last @ ends a "
                    "login; " PATH_ADVICE,
                    may_be_secret ? "/..." : path);
    }
    return (!at || read_login(rest, at, url, error)) && read_address(at ? at + 1 : rest, url, error);
}

size_t url_find_password(const char *text, size_t *start)
{
    // Some pools take the password inside the user, after a semicolon.
    const char *login = after_scheme(text), *at = strrchr(login, '@'), *mark = strpbrk(login, ":;");
    if (!at || !mark || mark > at)
        return 0;
    *start = (size_t)(mark + 1 - text);
    return (size_t)(at - mark - 1);
}
