#include "daemon/status/http.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/status/routes.h"
#include "daemon/system/log.h"
#include "gpu/base/clock.h"

enum { CONNECTIONS_MAX = 64, CONNECTIONS_OF_ONE_HOST = 32, REQUEST_SECONDS = 5, REQUEST_BYTES = 16 << 10 };

// The web page may load its own files and ask its own server, and nothing else.
#define CONTENT_SECURITY_POLICY                                                                              \
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "           \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

struct published {
    struct snapshot snapshot; // has no algorithm before the first
    double time;
    char allowed_hosts[1024];
};

struct client_socket {
    int descriptor;
    double deadline; // 0 for a free entry
};

struct http {
    struct address address;    // as configured; without a host, the endpoint is off
    struct MHD_Daemon *server; // NULL while it does not listen

    pthread_mutex_t lock; // guards the next two, and is never held during I/O that can block
    struct published latest;
    struct client_socket clients[CONNECTIONS_MAX];

    struct published serving; // the server thread's copy of `latest`
};

// Answering at the first call makes libmicrohttpd drop any request body unread, and then close the
// connection. So each connection carries one request.
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_size, void **request_state)
{
    (void)version, (void)upload, (void)upload_size, (void)request_state;
    struct http *http = context;
    struct published *serving = &http->serving;
    pthread_mutex_lock(&http->lock);
    *serving = http->latest;
    pthread_mutex_unlock(&http->lock);

    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    char *text;
    size_t size;
    FILE *body = must(open_memstream(&text, &size));
    struct answer answer =
        routes_answer(&(struct request){method, path, host, serving->allowed_hosts},
                      serving->snapshot.algo ? &serving->snapshot : NULL, clock_now() - serving->time, body);
    fclose(body);

    struct MHD_Response *response = must(MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_FREE));
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, answer.content_type);
    MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
    MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
    MHD_add_response_header(response, "Content-Security-Policy", CONTENT_SECURITY_POLICY);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    enum MHD_Result queued = MHD_queue_response(connection, answer.code, response);
    MHD_destroy_response(response);
    return queued;
}

// libmicrohttpd's own time-out starts again with every byte, so a client that trickles would never meet it.
// This keeps the list of open connections for a real deadline. It is told of a connection's end before the
// socket is closed, so a descriptor in the list is never one that has been reused.
static void on_connection(void *context, struct MHD_Connection *connection, void **entry,
                          enum MHD_ConnectionNotificationCode event)
{
    struct http *http = context;
    pthread_mutex_lock(&http->lock);
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int descriptor = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        for (size_t i = 0; i < CONNECTIONS_MAX && !*entry; i++)
            if (!http->clients[i].deadline) {
                http->clients[i] = (struct client_socket){descriptor, clock_now() + REQUEST_SECONDS};
                *entry = &http->clients[i];
            }
    } else if (*entry) {
        ((struct client_socket *)*entry)->deadline = 0;
    }
    pthread_mutex_unlock(&http->lock);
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

// Does nothing if the endpoint is off, or listens already.
static bool open_server(struct http *http, struct error *error)
{
    if (http->server || !*http->address.host)
        return true;
    int listener = listen_at(&http->address);
    const char *cause = strerror(errno);
    char text[ADDRESS_TEXT_SIZE];
    address_format(text, &http->address);
    if (listener < 0)
        return fail(error, "the status endpoint cannot listen on %s: %s", text, cause);
    // clang-format off
    http->server = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, on_request, http,
                                    MHD_OPTION_LISTEN_SOCKET, listener,
                                    MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
                                    MHD_OPTION_CONNECTION_LIMIT, (unsigned)CONNECTIONS_MAX,
                                    MHD_OPTION_PER_IP_CONNECTION_LIMIT, (unsigned)CONNECTIONS_OF_ONE_HOST,
                                    MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)REQUEST_SECONDS,
                                    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)REQUEST_BYTES,
                                    MHD_OPTION_END);
    // clang-format on
    if (!http->server)
        return fail(error, "the status endpoint on %s cannot start its thread", text);
    log_info("the status page is at http://%s/", text);
    return true;
}

static void open_or_warn(struct http *http)
{
    struct error error;
    if (!open_server(http, &error))
        log_warning("%s; mining goes on, and adit keeps trying that address", error.text);
}

static void move_to(struct http *http, const struct address *address)
{
    if (http->server)
        MHD_stop_daemon(http->server);
    http->server = NULL;
    http->address = *address;
}

static void allow_hosts(struct http *http, const struct config *config)
{
    pthread_mutex_lock(&http->lock);
    snprintf(http->latest.allowed_hosts, sizeof http->latest.allowed_hosts, "%s", config->api_hosts);
    pthread_mutex_unlock(&http->lock);
}

struct http *http_start(const struct config *config)
{
    struct http *http = must(calloc(1, sizeof *http));
    pthread_mutex_init(&http->lock, NULL);
    allow_hosts(http, config);
    move_to(http, &config->api);
    open_or_warn(http);
    return http;
}

static bool is_at(const struct http *http, const struct config *config)
{
    return strcmp(http->address.host, config->api.host) == 0 && http->address.port == config->api.port;
}

// The old address is given up first, because the new one may overlap it, as 0.0.0.0 does 127.0.0.1.
bool http_reconfigure(struct http *http, const struct config *config, struct error *error)
{
    allow_hosts(http, config);
    if (is_at(http, config))
        return true;
    move_to(http, &config->api);
    return open_server(http, error);
}

void http_undo_reconfigure(struct http *http, const struct config *old)
{
    if (!is_at(http, old)) {
        move_to(http, &old->api);
        open_or_warn(http);
    }
    allow_hosts(http, old);
}

void http_publish(struct http *http, const struct snapshot *snapshot)
{
    double now = clock_now();
    pthread_mutex_lock(&http->lock);
    http->latest.snapshot = *snapshot;
    http->latest.time = now;
    for (size_t i = 0; i < CONNECTIONS_MAX; i++)
        if (http->clients[i].deadline && now > http->clients[i].deadline)
            shutdown(http->clients[i].descriptor, SHUT_RDWR); // the server's thread then closes it
    pthread_mutex_unlock(&http->lock);
    struct error already_logged;
    open_server(http, &already_logged);
}

void http_stop(struct http *http)
{
    if (http->server)
        MHD_stop_daemon(http->server);
    pthread_mutex_destroy(&http->lock);
    free(http);
}
