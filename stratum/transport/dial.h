// Looks a name up and connects to whichever of its addresses answers first.
#pragma once

#include "stratum/transport/listening_clock.h"
#include "stratum/transport/socket.h"

struct dial_setup {
    uv_loop_t *loop;
    struct listening_clock *clock;
    struct address address;
    double timeout; // seconds for the lookup, and as many for the last address

    // Comes once, never from within dial_start. With a socket, which the callee then owns, `text` is the
    // address that answered; without one it is the reason.
    void (*done)(void *context, uv_tcp_t *socket, const char *text);
    void *context;
};

struct dial *dial_start(const struct dial_setup *setup);

// These two are only for the time before `done` has come: after it, the dial is gone. The owner calls
// dial_tick often, for the deadlines.
void dial_tick(struct dial *dial, double now);
void dial_cancel(struct dial *dial);
