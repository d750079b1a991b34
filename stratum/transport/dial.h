// Looks a name up and connects to whichever of its addresses answers first.
#pragma once

#include "stratum/transport/socket.h"

// Comes once, never from within dial_start. With a socket, which the callee then owns, `text` is the address
// that answered; without one it is the reason.
typedef void dial_handler(void *context, uv_tcp_t *socket, const char *text);

// The lookup and each address get `timeout` seconds.
struct dial *dial_start(uv_loop_t *loop, const struct address *address, double timeout, dial_handler *handle,
                        void *context);

// Only before the handler has come: after it, the dial is gone.
void dial_cancel(struct dial *dial);
