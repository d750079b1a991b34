#include "config/url.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "config/values.h"
#include "gpu/base/bytes.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static const char *after_scheme(const char *text)
{
    size_t length = strspn(text, LETTERS_AND_DIGITS "+-.");
    return strncmp(text + length, "://", 3) == 0 ? text + length + 3 : text;
}

static bool percent_decode(const char *text, const char *end, char decoded[LOGIN_SIZE], struct error *error)
{
    for (size_t length = 0; text < end; length++) {
        if (length == LOGIN_SIZE - 1)
            return fail(error, "the login is longer than %d bytes", LOGIN_SIZE - 1);
        uint8_t byte = (uint8_t)*text++;
        if (byte == '%') {
            if (end - text < 2 || !hex_decode_exactly((char[]){text[0], text[1], 0}, &byte, 1) || !byte)
                return fail(error,
                            "a %% in the login must have two hex digits; write %%25 for the sign itself");
            text += 2;
        }
        decoded[length] = (char)byte;
    }
    return value_is_text(decoded, error);
}

static bool read_login(const char *text, const char *end, struct url *url, struct error *error)
{
    const char *colon = memchr(text, ':', (size_t)(end - text));
    url->has_password = colon != NULL;
    return percent_decode(text, colon ? colon : end, url->user, error) &&
           (!colon || percent_decode(colon + 1, end, url->password, error));
}

// A zone, as in fe80::1%eth0, is left to the resolver.
static bool is_ipv6(const char *host)
{
    char bare[HOST_SIZE];
    size_t length = strcspn(host, "%");
    snprintf(bare, sizeof bare, "%.*s", (int)length, host);
    return inet_pton(AF_INET6, bare, &(struct in6_addr){0}) == 1 &&
           !host[length + strspn(host + length, LETTERS_AND_DIGITS "%-_.")];
}

static bool read_address(const char *text, struct address *address, struct error *error)
{
    bool bracketed = *text == '[';
    text += bracketed;
    size_t length = strcspn(text, bracketed ? "]" : ":/");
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
    if (!bracketed && strspn(address->host, LETTERS_AND_DIGITS "-_.") != length)
        return fail(error, "a host name has only letters, digits, dots, hyphens and underscores");

    if (*text == ':') {
        uint64_t port;
        text = value_scan_number(text + 1, 10, &port);
        if (!text || port < 1 || port > UINT16_MAX)
            return fail(error, "the port must be a number from 1 to 65535");
        address->port = (uint16_t)port;
    }
    if (*text && strcmp(text, "/") != 0)
        return fail(error, "nothing may follow HOST:PORT; each address needs an option of its own");
    return true;
}

bool url_read(const char *text, struct url *url, struct error *error)
{
    memset(url, 0, sizeof *url);
    const char *rest = after_scheme(text), *at = strrchr(rest, '@');
    if (rest != text)
        snprintf(url->scheme, sizeof url->scheme, "%.*s", (int)(rest - text - 3), text);
    return (!at || read_login(rest, at, url, error)) &&
           read_address(at ? at + 1 : rest, &url->address, error);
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
