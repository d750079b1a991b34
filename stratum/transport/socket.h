// Helpers for TCP sockets, which the demo's pool uses too. A socket is the first member of a block from
// malloc.
#pragma once

#include <uv.h>

#include "gpu/base/clock.h"
#include "stratum/settings.h"

// Lends one buffer to every socket of the thread: a read callback must be done with it when it returns.
void socket_lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer);

// Copies the bytes. Fails where the peer has long stopped reading; a broken socket shows when it is read.
bool socket_write(uv_tcp_t *socket, const void *bytes, size_t size);

// Takes NULL. No read callback follows.
void socket_close(uv_tcp_t *socket);
