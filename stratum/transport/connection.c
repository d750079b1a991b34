#include "stratum/transport/connection.h"

#include <stdio.h>
#include <stdlib.h>

#include "stratum/transport/dial.h"
#include "stratum/transport/socks.h"

enum { KEEPALIVE_SECONDS = 60, CHUNK_BYTES = 16384 };

enum phase { PHASE_DIALLING, PHASE_PROXY, PHASE_TLS, PHASE_OPEN, PHASE_FAILED };

struct connection {
    struct connection_setup setup;
    enum phase phase;
    double deadline; // of a handshake
    struct dial *dial;
    uv_tcp_t *socket;
    char peer[ADDRESS_TEXT_SIZE];
    bool heard; // the pool itself has sent something
    struct socks socks;
    struct tls tls;
    struct lines lines;
};

static bool is_proxied(const struct connection *connection)
{
    return *connection->setup.pool->proxy.address.host;
}

static void give_up(struct connection *connection, const char *reason)
{
    if (connection->phase == PHASE_FAILED)
        return;
    connection->phase = PHASE_FAILED;
    socket_close(connection->socket);
    connection->socket = NULL;
    connection->setup.failed(connection->setup.context, reason);
}

static void write_raw(struct connection *connection, const void *bytes, size_t size)
{
    if (connection->socket && size > 0 && !socket_write(connection->socket, bytes, size))
        give_up(connection, "the pool has stopped reading");
}

static void flush_socks(struct connection *connection)
{
    write_raw(connection, connection->socks.output, connection->socks.output_size);
    connection->socks.output_size = 0;
}

static void flush_tls(struct connection *connection)
{
    char bytes[CHUNK_BYTES];
    for (size_t size; (size = tls_drain(&connection->tls, bytes, sizeof bytes)) > 0;)
        write_raw(connection, bytes, size);
}

static void become_open(struct connection *connection)
{
    const struct tls *tls = &connection->tls;
    char route[ADDRESS_TEXT_SIZE + 64];
    snprintf(route, sizeof route, "%s %s, %s%s", is_proxied(connection) ? "through the proxy" : "at",
             connection->peer, tls->ssl ? SSL_get_version(tls->ssl) : "no TLS",
             tls->ssl && tls->settings->insecure && !tls->settings->pinned ? ", not verified" : "");
    connection->phase = PHASE_OPEN;
    connection->setup.opened(connection->setup.context, route);
}

static void begin_handshake(struct connection *connection, enum phase phase)
{
    connection->phase = phase;
    connection->deadline = listening_clock_now(connection->setup.clock) + connection->setup.timeout;
}

static void reach_pool(struct connection *connection)
{
    const struct connection_setup *setup = &connection->setup;
    if (!setup->tls) {
        become_open(connection);
        return;
    }
    begin_handshake(connection, PHASE_TLS);
    tls_start(&connection->tls, setup->tls, &setup->pool->tls, setup->address->host);
    flush_tls(connection);
}

static bool take_text(struct connection *connection, const char *bytes, size_t size, struct error *error)
{
    return lines_feed(&connection->lines, bytes, size, connection->setup.line, connection->setup.context,
                      error);
}

static bool take_tls(struct connection *connection, const char *bytes, size_t size, struct error *error)
{
    if (!tls_feed(&connection->tls, bytes, size, error))
        return false;
    if (connection->phase == PHASE_TLS && connection->tls.trusted)
        become_open(connection);
    char text[CHUNK_BYTES];
    for (size_t length = 1; length > 0 && connection->phase == PHASE_OPEN;)
        if (!tls_read(&connection->tls, text, sizeof text, &length, error) ||
            !take_text(connection, text, length, error))
            return false;
    flush_tls(connection);
    return true;
}

static bool take(struct connection *connection, const char *bytes, size_t size, struct error *error)
{
    for (; size > 0 && connection->phase == PHASE_PROXY; bytes++, size--) {
        if (!socks_feed(&connection->socks, (uint8_t)*bytes, error))
            return false;
        flush_socks(connection);
        if (connection->socks.step == SOCKS_DONE)
            reach_pool(connection);
    }
    if (size == 0 || connection->phase == PHASE_FAILED)
        return true;
    bool first = !connection->heard;
    connection->heard = true;
    if (connection->tls.ssl)
        return take_tls(connection, bytes, size, error);
    if (first && *bytes == SSL3_RT_ALERT)
        return fail(error, "the answer was a TLS alert; " TLS_ON_ADVICE);
    return take_text(connection, bytes, size, error);
}

static void explain_end(const struct connection *connection, int status, struct error *error)
{
    const char *party = connection->phase == PHASE_PROXY ? "proxy" : "pool";
    if (status == UV_EOF)
        fail(error, "the %s closed the connection", party);
    else
        fail(error, "the connection to the %s broke: %s", party, uv_strerror(status));
    if (connection->phase == PHASE_PROXY || connection->heard)
        return;
    fail(error, "%s before its first word", error->text);
    if (!connection->setup.has_worked)
        fail(error, "%s; if that goes on, %s", error->text,
             connection->tls.ssl ? TLS_OFF_ADVICE : TLS_ON_ADVICE);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    struct connection *connection = socket->data;
    struct error error;
    if (size < 0)
        explain_end(connection, (int)size, &error);
    else if (take(connection, buffer->base, (size_t)size, &error))
        return;
    give_up(connection, error.text);
}

static void on_dialled(void *context, uv_tcp_t *socket, const char *text)
{
    struct connection *connection = context;
    connection->dial = NULL;
    if (!socket) {
        struct error error;
        fail(&error, "%s%s", is_proxied(connection) ? "the proxy is out of reach: " : "", text);
        give_up(connection, error.text);
        return;
    }
    connection->socket = socket;
    socket->data = connection;
    snprintf(connection->peer, sizeof connection->peer, "%s", text);
    uv_tcp_nodelay(socket, true);
    uv_tcp_keepalive(socket, true, KEEPALIVE_SECONDS);
    uv_read_start((uv_stream_t *)socket, socket_lend_buffer, on_read);
    if (is_proxied(connection)) {
        begin_handshake(connection, PHASE_PROXY);
        socks_start(&connection->socks, &connection->setup.pool->proxy, connection->setup.address);
        flush_socks(connection);
    } else {
        reach_pool(connection);
    }
}

struct connection *connection_open(const struct connection_setup *setup)
{
    struct connection *connection = must(calloc(1, sizeof *connection));
    connection->setup = *setup;
    if (setup->tls) // a reload may drop the pool's reference before the handshake begins
        SSL_CTX_up_ref(setup->tls);
    connection->dial = dial_start(&(struct dial_setup){
        .loop = setup->loop,
        .clock = setup->clock,
        .address = is_proxied(connection) ? setup->pool->proxy.address : *setup->address,
        .timeout = setup->timeout,
        .done = on_dialled,
        .context = connection,
    });
    return connection;
}

void connection_send(struct connection *connection, const char *text, size_t size)
{
    struct error error;
    if (connection->phase != PHASE_OPEN)
        return;
    if (!connection->tls.ssl)
        write_raw(connection, text, size);
    else if (tls_write(&connection->tls, text, size, &error))
        flush_tls(connection);
    else
        give_up(connection, error.text);
}

void connection_tick(struct connection *connection, double now)
{
    if (connection->dial)
        dial_tick(connection->dial, now);
    if ((connection->phase != PHASE_PROXY && connection->phase != PHASE_TLS) || now < connection->deadline)
        return;
    bool in_tls = connection->phase == PHASE_TLS;
    struct error error;
    fail(&error, "the %s handshake took over %g s%s", in_tls ? "TLS" : "proxy's", connection->setup.timeout,
         in_tls && !connection->heard && !connection->setup.has_worked ? "; " TLS_OFF_ADVICE : "");
    give_up(connection, error.text);
}

void connection_destroy(struct connection *connection)
{
    if (connection->dial)
        dial_cancel(connection->dial);
    socket_close(connection->socket);
    tls_free(&connection->tls);
    SSL_CTX_free(connection->setup.tls);
    lines_free(&connection->lines);
    free(connection);
}
