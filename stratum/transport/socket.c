#include "stratum/transport/socket.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/base/error.h"

enum { UNSENT_BYTES_MAX = 1 << 20 };

struct write {
    uv_write_t request;
    char bytes[];
};

void socket_lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)handle;
    static _Thread_local char bytes[16384];
    *buffer = uv_buf_init(bytes, (unsigned)LESSER(suggested, sizeof bytes));
}

static void on_written(uv_write_t *request, int status)
{
    (void)status;
    free(request);
}

bool socket_write(uv_tcp_t *socket, const void *bytes, size_t size)
{
    if (socket->write_queue_size > UNSENT_BYTES_MAX)
        return false;
    struct write *write = must(malloc(sizeof *write + size));
    uv_buf_t buffer = uv_buf_init(memcpy(write->bytes, bytes, size), (unsigned)size);
    if (uv_write(&write->request, (uv_stream_t *)socket, &buffer, 1, on_written) < 0)
        free(write);
    return true;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle);
}

void socket_close(uv_tcp_t *socket)
{
    if (socket)
        uv_close((uv_handle_t *)socket, on_closed);
}
