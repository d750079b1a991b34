#include "stratum/transport/dial.h"

#include <stdio.h>
#include <stdlib.h>

#include "gpu/base/error.h"

// As in RFC 8305, the next address is tried beside a silent one, so that dead IPv6 costs no time-out.
enum { HEAD_START_MS = 250 };

struct attempt {
    uv_tcp_t socket;
    uv_connect_t request;
    struct dial *dial; // NULL once abandoned
    struct attempt *next;
    struct address peer;
};

struct dial {
    uv_timer_t timer;
    uv_getaddrinfo_t lookup;
    bool looking_up; // a running lookup cannot be stopped, so the dial must outlast it
    bool finished, timer_closed;
    struct address address;
    uint64_t timeout_ms;
    struct addrinfo *found, *untried;
    struct attempt *attempts;
    struct error last_failure;
    dial_handler *handle;
    void *context;
};

static void free_when_idle(struct dial *dial)
{
    if (dial->timer_closed && !dial->looking_up) {
        uv_freeaddrinfo(dial->found);
        free(dial);
    }
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct dial *dial = timer->data;
    dial->timer_closed = true;
    free_when_idle(dial);
}

void dial_cancel(struct dial *dial)
{
    dial->finished = true;
    for (struct attempt *attempt = dial->attempts; attempt; attempt = attempt->next) {
        attempt->dial = NULL;
        socket_close(&attempt->socket);
    }
    if (dial->looking_up)
        uv_cancel((uv_req_t *)&dial->lookup);
    uv_close((uv_handle_t *)&dial->timer, on_timer_closed);
}

static void finish(struct dial *dial, uv_tcp_t *socket, const char *text)
{
    dial_cancel(dial);
    dial->handle(dial->context, socket, text);
}

static void on_deadline(uv_timer_t *timer)
{
    struct dial *dial = timer->data;
    struct error error;
    fail(&error, dial->looking_up ? "the lookup of %s took over %g s" : "connecting to %s took over %g s",
         dial->address.host, (double)dial->timeout_ms / 1e3);
    finish(dial, NULL, error.text);
}

static void abandon(struct dial *dial, struct attempt *attempt, int status)
{
    char peer[ADDRESS_TEXT_SIZE];
    fail(&dial->last_failure, "cannot connect to %s: %s", address_format(peer, &attempt->peer),
         uv_strerror(status));
    socket_close(&attempt->socket);
}

static void try_next(uv_timer_t *timer);

static void on_connected(uv_connect_t *request, int status)
{
    struct attempt *attempt = (struct attempt *)request->handle;
    struct dial *dial = attempt->dial;
    if (!dial)
        return;
    struct attempt **link = &dial->attempts;
    while (*link != attempt)
        link = &(*link)->next;
    *link = attempt->next;

    if (status == 0) {
        char peer[ADDRESS_TEXT_SIZE];
        finish(dial, &attempt->socket, address_format(peer, &attempt->peer));
    } else {
        abandon(dial, attempt, status);
        try_next(&dial->timer);
    }
}

static bool start_attempt(struct dial *dial, const struct sockaddr *peer)
{
    struct attempt *attempt = must(calloc(1, sizeof *attempt));
    uv_ip_name(peer, attempt->peer.host, sizeof attempt->peer.host);
    attempt->peer.port = dial->address.port;
    uv_tcp_init(dial->timer.loop, &attempt->socket);
    int status = uv_tcp_connect(&attempt->request, &attempt->socket, peer, on_connected);
    if (status < 0) {
        abandon(dial, attempt, status);
        return false;
    }
    attempt->dial = dial;
    attempt->next = dial->attempts;
    dial->attempts = attempt;
    return true;
}

static void try_next(uv_timer_t *timer)
{
    struct dial *dial = timer->data;
    for (bool started = false; dial->untried && !started; dial->untried = dial->untried->ai_next)
        started = start_attempt(dial, dial->untried->ai_addr);
    if (!dial->attempts)
        finish(dial, NULL, dial->last_failure.text);
    else if (dial->untried)
        uv_timer_start(timer, try_next, HEAD_START_MS, 0);
    else
        uv_timer_start(timer, on_deadline, dial->timeout_ms, 0);
}

static void take_addresses(struct dial *dial, int status, struct addrinfo *found)
{
    dial->found = dial->untried = found;
    if (status < 0)
        fail(&dial->last_failure, "cannot look up %s: %s", dial->address.host, uv_strerror(status));
    if (!dial->finished)
        uv_timer_start(&dial->timer, try_next, 0, 0);
}

static void on_looked_up(uv_getaddrinfo_t *lookup, int status, struct addrinfo *found)
{
    struct dial *dial = lookup->data;
    dial->looking_up = false;
    take_addresses(dial, status, found);
    free_when_idle(dial);
}

struct dial *dial_start(uv_loop_t *loop, const struct address *address, double timeout, dial_handler *handle,
                        void *context)
{
    struct dial *dial = must(malloc(sizeof *dial));
    *dial = (struct dial){
        .address = *address, .timeout_ms = (uint64_t)(timeout * 1e3), .handle = handle, .context = context};
    uv_timer_init(loop, &dial->timer);
    dial->timer.data = dial->lookup.data = dial;
    uv_timer_start(&dial->timer, on_deadline, dial->timeout_ms, 0);

    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    // A literal is read at once: it must not queue behind lookups that hang.
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST}, *literal;
    if (getaddrinfo(address->host, port, &hints, &literal) == 0) {
        take_addresses(dial, 0, literal);
        return dial;
    }
    hints.ai_flags = 0;
    int status = uv_getaddrinfo(loop, &dial->lookup, on_looked_up, address->host, port, &hints);
    dial->looking_up = status == 0;
    if (status < 0)
        take_addresses(dial, status, NULL);
    return dial;
}
