#include "daemon/status/fetch.h"

#include <errno.h>
#include <netdb.h>
#include <openssl/http.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { ANSWER_BYTES_MAX = 1 << 20 };

// OpenSSL could connect, but it would try a refusing port again and again until the time-out.
static BIO *connect_to(const struct address *address, double seconds, struct error *error)
{
    char port[8];
    snprintf(port, sizeof port, "%u", address->port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int result = getaddrinfo(address->host, port, &hints, &found), connection = -1;
    if (result != 0) {
        fail(error, "%s", gai_strerror(result));
        return NULL;
    }
    struct timeval limit = {(time_t)seconds, (suseconds_t)(1e6 * (seconds - (double)(time_t)seconds))};
    for (const struct addrinfo *each = found; each && connection < 0; each = each->ai_next) {
        connection = socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connection >= 0 && setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
            connect(connection, each->ai_addr, each->ai_addrlen) == 0 && BIO_socket_nbio(connection, 1))
            break;
        fail(error, "%s", strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
        if (connection >= 0)
            close(connection);
        connection = -1;
    }
    freeaddrinfo(found);
    return connection < 0 ? NULL : must(BIO_new_socket(connection, BIO_CLOSE));
}

struct body {
    BIO *stream;
    time_t deadline;
    size_t size;
};

static size_t read_body(void *buffer, size_t capacity, void *context)
{
    struct body *body = context;
    int size;
    while ((size = BIO_read(body->stream, buffer, (int)capacity)) <= 0)
        if (!BIO_should_retry(body->stream) || BIO_wait(body->stream, body->deadline, 0) <= 0)
            return 0;
    body->size += (size_t)size;
    return body->size <= ANSWER_BYTES_MAX && time(NULL) <= body->deadline ? (size_t)size : (size_t)-1;
}

json_t *fetch_status(const struct address *address, double timeout, struct error *error)
{
    BIO *connection = connect_to(address, timeout, error);
    if (!connection)
        return NULL;
    // The URL gives only the Host header, since the connection is made. Every miner answers to this one.
    const char *url = "http://localhost/status";
    int seconds = (int)timeout + 1;
    struct body body = {.deadline = time(NULL) + seconds};
    body.stream = OSSL_HTTP_get(url, NULL, NULL, connection, connection, NULL, NULL, 0, NULL,
                                "application/json", 0, ANSWER_BYTES_MAX, seconds);
    json_t *page = body.stream ? json_load_callback(read_body, &body, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    BIO_free(body.stream);
    BIO_free(connection);
    if (json_is_array(json_object_get(page, "devices")))
        return page;
    json_decref(page);
    fail(error, "%s",
         time(NULL) >= body.deadline ? "it accepts the connection, but does not answer"
                                     : "what answers there is not a running adit");
    return NULL;
}
