#include "daemon/status/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/status/pages.h"
#include "gpu/base/clock.h"

enum { CONNECTIONS_MAX = 64, CONNECTIONS_OF_ONE_HOST = 32, IDLE_SECONDS = 10, REQUEST_BYTES = 16 << 10 };

#define PLAIN_TEXT "text/plain; charset=utf-8"

struct snapshot {
    struct status status; // no algorithm before the first
    double taken;
};

struct api {
    struct MHD_Daemon *server;
    pthread_mutex_t lock; // held only to copy `latest`
    struct snapshot latest;
    struct snapshot serving; // the server thread's own
};

// Returns the HTTP status, and may change the content's type.
static unsigned write_page(struct api *api, const char *method, const char *path, FILE *out,
                           const char **type)
{
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        fputs("this endpoint is read-only\n", out);
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    bool metrics = strcmp(path, "/metrics") == 0, health = strcmp(path, "/healthz") == 0;
    if (!metrics && !health && strcmp(path, "/status") != 0) {
        fputs("adit serves /status, /metrics and /healthz\n", out);
        return MHD_HTTP_NOT_FOUND;
    }

    pthread_mutex_lock(&api->lock);
    api->serving = api->latest;
    pthread_mutex_unlock(&api->lock);
    const struct status *status = &api->serving.status;
    double age = clock_now() - api->serving.taken;

    if (health || !status->algo) {
        const char *problem = status->algo ? page_problem(status, age) : "starting";
        fprintf(out, "%s\n", problem ? problem : "ok");
        return problem ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK;
    }
    *type = metrics ? "text/plain; version=0.0.4; charset=utf-8" : "application/json";
    (metrics ? page_write_metrics : page_write_status)(status, age, out);
    return MHD_HTTP_OK;
}

// Answering at the first call makes libmicrohttpd drop any request body unread, and then close the
// connection.
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *body, size_t *body_size,
                              void **request)
{
    (void)version, (void)body, (void)body_size, (void)request;
    char *text;
    size_t size;
    const char *type = PLAIN_TEXT;
    FILE *out = must(open_memstream(&text, &size));
    unsigned code = write_page(context, method, path, out, &type);
    fclose(out);

    struct MHD_Response *response = must(MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    enum MHD_Result queued = MHD_queue_response(connection, code, response);
    MHD_destroy_response(response);
    return queued;
}

// libmicrohttpd could listen by itself, but would not say why it failed. Returns -1 with errno set.
static int listen_at(const struct address *address)
{
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(address->host, port, &hints, &found) != 0) {
        errno = EADDRNOTAVAIL;
        return -1;
    }
    int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool listening =
        listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, found->ai_addr, found->ai_addrlen) == 0 && listen(listener, CONNECTIONS_MAX) == 0;
    int cause = errno;
    if (listener >= 0 && !listening)
        close(listener);
    freeaddrinfo(found);
    errno = cause;
    return listening ? listener : -1;
}

struct api *api_start(const struct address *address, struct error *error)
{
    char text[ADDRESS_TEXT_SIZE];
    address_format(text, address);
    int listener = listen_at(address);
    if (listener < 0) {
        fail(error, "the status endpoint cannot listen on %s: %s; give --api another address or port", text,
             strerror(errno));
        return NULL;
    }
    struct api *api = must(calloc(1, sizeof *api));
    pthread_mutex_init(&api->lock, NULL);
    // clang-format off
    api->server = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, api,
                                   MHD_OPTION_LISTEN_SOCKET, listener,
                                   MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTIONS_MAX,
                                   MHD_OPTION_PER_IP_CONNECTION_LIMIT, (unsigned)CONNECTIONS_OF_ONE_HOST,
                                   MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                                   MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
                                   MHD_OPTION_END);
    // clang-format on
    if (api->server)
        return api;
    fail(error, "the status endpoint on %s cannot start its thread", text);
    api_stop(api);
    return NULL;
}

void api_publish(struct api *api, const struct status *status)
{
    if (!api)
        return;
    pthread_mutex_lock(&api->lock);
    api->latest.status = *status;
    api->latest.taken = clock_now();
    pthread_mutex_unlock(&api->lock);
}

void api_stop(struct api *api)
{
    if (!api)
        return;
    if (api->server)
        MHD_stop_daemon(api->server);
    pthread_mutex_destroy(&api->lock);
    free(api);
}
