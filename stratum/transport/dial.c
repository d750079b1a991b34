#include "stratum/transport/dial.h"

#include <stdio.h>
#include <stdlib.h>

#include "stratum/transport/background.h"

// As in RFC 8305, the next address is tried beside a silent one, so that dead IPv6 costs no time-out.
enum { HEAD_START_MS = 250 };

struct attempt {
    uv_tcp_t socket;
    uv_connect_t request;
    struct dial *dial; // NULL once abandoned
    struct attempt *next;
    struct address peer;
};

// A lookup cannot be stopped, so it has memory of its own, which may outlast the dial.
struct lookup {
    struct dial *dial;
    struct address address;
    int status;
    struct addrinfo *found;
};

struct dial {
    uv_timer_t timer; // starts the next attempt
    struct dial_setup setup;
    double deadline;           // 0 while there are addresses left to try
    struct background *lookup; // while it runs
    struct addrinfo *found, *untried;
    struct attempt *attempts;
    struct error last_failure;
};

static void on_timer_closed(uv_handle_t *timer)
{
    struct dial *dial = (struct dial *)timer;
    uv_freeaddrinfo(dial->found);
    free(dial);
}

void dial_cancel(struct dial *dial)
{
    for (struct attempt *attempt = dial->attempts; attempt; attempt = attempt->next) {
        attempt->dial = NULL;
        socket_close(&attempt->socket);
    }
    if (dial->lookup)
        background_cancel(dial->lookup);
    uv_close((uv_handle_t *)&dial->timer, on_timer_closed);
}

static void finish(struct dial *dial, uv_tcp_t *socket, const char *text)
{
    dial_cancel(dial);
    dial->setup.done(dial->setup.context, socket, text);
}

static void start_deadline(struct dial *dial)
{
    dial->deadline = listening_clock_now(dial->setup.clock) + dial->setup.timeout;
}

void dial_tick(struct dial *dial, double now)
{
    if (!dial->deadline || now < dial->deadline)
        return;
    struct error error;
    fail(&error, dial->lookup ? "the lookup of %s took over %g s" : "connecting to %s took over %g s",
         dial->setup.address.host, dial->setup.timeout);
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
    attempt->peer.port = dial->setup.address.port;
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
    struct dial *dial = (struct dial *)timer;
    bool started = false;
    for (; dial->untried && !started; dial->untried = dial->untried->ai_next)
        started = start_attempt(dial, dial->untried->ai_addr);
    if (!dial->attempts)
        finish(dial, NULL, dial->last_failure.text);
    else if (dial->untried)
        uv_timer_start(timer, try_next, HEAD_START_MS, 0);
    else if (!dial->deadline)
        start_deadline(dial);
}

// With no addresses, the dial fails with its last failure.
static void try_addresses(struct dial *dial, struct addrinfo *found)
{
    dial->found = dial->untried = found;
    dial->deadline = 0;
    uv_timer_start(&dial->timer, try_next, 0, 0);
}

static int resolve(const struct address *address, int flags, struct addrinfo **found)
{
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    int status = getaddrinfo(address->host, port,
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = flags}, found);
    if (status != 0)
        *found = NULL;
    return status;
}

static void look_up(void *data)
{
    struct lookup *lookup = data;
    lookup->status = resolve(&lookup->address, 0, &lookup->found);
}

static void on_looked_up(void *data)
{
    struct lookup *lookup = data;
    struct dial *dial = lookup->dial;
    dial->lookup = NULL;
    if (lookup->status != 0)
        fail(&dial->last_failure, "cannot look up %s: %s", lookup->address.host,
             gai_strerror(lookup->status));
    try_addresses(dial, lookup->found);
    lookup->found = NULL;
}

static void free_lookup(void *data)
{
    struct lookup *lookup = data;
    uv_freeaddrinfo(lookup->found);
    free(lookup);
}

struct dial *dial_start(const struct dial_setup *setup)
{
    struct dial *dial = must(malloc(sizeof *dial));
    *dial = (struct dial){.setup = *setup};
    uv_timer_init(setup->loop, &dial->timer);

    struct addrinfo *literal;
    if (resolve(&setup->address, AI_NUMERICHOST, &literal) != 0) {
        struct lookup *lookup = must(malloc(sizeof *lookup));
        *lookup = (struct lookup){.dial = dial, .address = setup->address};
        struct background_call call = {look_up, on_looked_up, free_lookup, lookup};
        dial->lookup = background_start(setup->loop, &call, &dial->last_failure);
    }
    if (dial->lookup)
        start_deadline(dial);
    else
        try_addresses(dial, literal);
    return dial;
}
