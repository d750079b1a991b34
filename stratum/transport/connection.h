// Lines to and from one pool, over TCP and, where the settings say so, through a proxy and inside TLS.
#pragma once

#include "stratum/transport/lines.h"
#include "stratum/transport/listening_clock.h"
#include "stratum/transport/socket.h"
#include "stratum/transport/tls.h"

// All that it points to outlasts the connection. No callback may destroy the connection.
struct connection_setup {
    uv_loop_t *loop;
    struct listening_clock *clock;
    const struct pool_settings *pool;
    const struct address *address; // the pool's, or where it redirected to
    SSL_CTX *tls;                  // NULL for plain text; the connection takes a reference of its own
    double timeout;                // seconds for each step
    bool has_worked;               // with these settings, so a failure is no reason to doubt them

    // `route` says how the pool was reached.
    void (*opened)(void *context, const char *route);
    line_handler *line;
    // Nothing follows this. It may come from within connection_send.
    void (*failed)(void *context, const char *reason);
    void *context;
};

struct connection *connection_open(const struct connection_setup *setup);

// Only after `opened`. The text includes its LF.
void connection_send(struct connection *connection, const char *text, size_t size);

// The owner calls this often, for the deadlines of the steps before `opened`.
void connection_tick(struct connection *connection, double now);

void connection_destroy(struct connection *connection);
