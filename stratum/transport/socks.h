// A client's side of the SOCKS5 handshake (RFC 1928 and 1929), without I/O. The proxy resolves the name.
#pragma once

#include "gpu/base/error.h"
#include "stratum/settings.h"

enum socks_step { SOCKS_GREETING, SOCKS_LOGIN, SOCKS_REQUEST, SOCKS_DONE };

struct socks {
    const struct proxy_settings *proxy;
    const struct address *destination;
    enum socks_step step;
    uint8_t reply[7 + UINT8_MAX];
    size_t reply_size;
    uint8_t output[3 + 2 * UINT8_MAX]; // the caller sends this after each call, and sets its size to 0
    size_t output_size;
};

void socks_start(struct socks *socks, const struct proxy_settings *proxy, const struct address *destination);

// Takes the proxy's next byte. Those after SOCKS_DONE are the destination's.
bool socks_feed(struct socks *socks, uint8_t byte, struct error *error);
