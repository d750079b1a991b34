#include "stratum/transport/socks.h"

#include <arpa/inet.h>
#include <string.h>

enum { VERSION = 5, LOGIN_VERSION = 1, COMMAND_CONNECT = 1 };
enum { METHOD_NONE = 0, METHOD_PASSWORD = 2 };
enum { TYPE_IPV4 = 1, TYPE_NAME = 3, TYPE_IPV6 = 4 };

static void put(struct socks *socks, const void *bytes, size_t size)
{
    memcpy(socks->output + socks->output_size, bytes, size);
    socks->output_size += size;
}

#define PUT_BYTES(socks, ...) put(socks, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static void put_text(struct socks *socks, const char *text)
{
    PUT_BYTES(socks, (uint8_t)strlen(text));
    put(socks, text, strlen(text));
}

void socks_start(struct socks *socks, const struct proxy_settings *proxy, const struct address *destination)
{
    *socks = (struct socks){.proxy = proxy, .destination = destination};
    if (*proxy->user)
        PUT_BYTES(socks, VERSION, 2, METHOD_NONE, METHOD_PASSWORD);
    else
        PUT_BYTES(socks, VERSION, 1, METHOD_NONE);
}

static bool advance(struct socks *socks, enum socks_step step)
{
    socks->step = step;
    socks->reply_size = 0;
    return true;
}

static bool send_request(struct socks *socks)
{
    const struct address *destination = socks->destination;
    uint8_t literal[16];
    PUT_BYTES(socks, VERSION, COMMAND_CONNECT, 0);
    if (inet_pton(AF_INET, destination->host, literal) == 1) {
        PUT_BYTES(socks, TYPE_IPV4);
        put(socks, literal, 4);
    } else if (inet_pton(AF_INET6, destination->host, literal) == 1) {
        PUT_BYTES(socks, TYPE_IPV6);
        put(socks, literal, 16);
    } else {
        PUT_BYTES(socks, TYPE_NAME);
        put_text(socks, destination->host);
    }
    PUT_BYTES(socks, (uint8_t)(destination->port >> 8), (uint8_t)destination->port);
    return advance(socks, SOCKS_REQUEST);
}

static bool take_method(struct socks *socks, uint8_t method, struct error *error)
{
    if (method == METHOD_NONE)
        return send_request(socks);
    if (!*socks->proxy->user)
        return fail(error, "the proxy wants a login");
    if (method != METHOD_PASSWORD)
        return fail(error, "the proxy takes no login by password");
    PUT_BYTES(socks, LOGIN_VERSION);
    put_text(socks, socks->proxy->user);
    put_text(socks, socks->proxy->password);
    return advance(socks, SOCKS_LOGIN);
}

// The reply is version, code, 0, address type, the proxy's own address, port.
static bool take_reply(struct socks *socks, struct error *error)
{
    static const char *const refusals[] = {
        "an unknown code",
        "general failure",
        "not allowed by its rules",
        "network unreachable",
        "host unreachable",
        "connection refused",
        "time-out",
        "command not supported",
        "address type not supported",
    };
    const uint8_t *reply = socks->reply;
    if (reply[1] != 0)
        return fail(error, "the proxy cannot reach the pool: %s",
                    refusals[reply[1] < COUNT_OF(refusals) ? reply[1] : 0]);
    if (socks->reply_size < 5)
        return true;
    size_t address_size = reply[3] == TYPE_IPV4 ? 4 : reply[3] == TYPE_IPV6 ? 16 : 1U + reply[4];
    return socks->reply_size < 6 + address_size || advance(socks, SOCKS_DONE);
}

bool socks_feed(struct socks *socks, uint8_t byte, struct error *error)
{
    socks->reply[socks->reply_size++] = byte;
    if (socks->step != SOCKS_LOGIN && socks->reply[0] != VERSION)
        return fail(error, "the proxy does not speak SOCKS5");
    if (socks->reply_size < 2)
        return true;
    if (socks->step == SOCKS_GREETING)
        return take_method(socks, byte, error);
    if (socks->step == SOCKS_LOGIN)
        return byte == 0 ? send_request(socks) : fail(error, "the proxy refused its user and password");
    return take_reply(socks, error);
}
