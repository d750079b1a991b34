// A TLS client over memory: the caller moves the bytes between it and the socket.
#pragma once

#include <openssl/ssl.h>

#include "gpu/base/error.h"
#include "stratum/settings.h"

#define TLS_OFF_ADVICE "the port probably does not speak TLS: use stratum+tcp:// or --tls off"
#define TLS_ON_ADVICE "the port probably expects TLS: use stratum+ssl:// or --tls on"

// Reads the roots, so that a bad CA file shows at the start. The caller frees it with SSL_CTX_free.
SSL_CTX *tls_context_create(const struct tls_settings *settings, struct error *error);

// Starts as all zeros.
struct tls {
    SSL *ssl;
    const struct tls_settings *settings;
    bool trusted; // the handshake is over and the certificate passed; nothing is read or written before
};

void tls_start(struct tls *tls, SSL_CTX *context, const struct tls_settings *settings, const char *host);
void tls_free(struct tls *tls);

// Takes bytes from the socket, and goes on with the handshake where there is one.
bool tls_feed(struct tls *tls, const void *bytes, size_t size, struct error *error);

// Gives plain text; `size` is 0 once there is no more.
bool tls_read(struct tls *tls, char *bytes, size_t capacity, size_t *size, struct error *error);
bool tls_write(struct tls *tls, const void *bytes, size_t size, struct error *error);

// Gives bytes for the socket, which any of the calls above may have made. Returns 0 once there are no more.
size_t tls_drain(struct tls *tls, char *bytes, size_t capacity);
