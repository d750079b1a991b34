// Fetches /status from a running miner and prints it as a table.
#include <errno.h>
#include <netdb.h>
#include <openssl/http.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "config/config.h"
#include "daemon/commands/commands.h"
#include "daemon/status/format.h"
#include "daemon/system/log.h"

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

static json_t *fetch(const struct config *config, const char *address, struct error *error)
{
    BIO *connection = connect_to(&config->api, config->stratum.connect_timeout, error);
    if (!connection)
        return NULL;
    char url[ADDRESS_TEXT_SIZE + 16];
    snprintf(url, sizeof url, "http://%s/status", address);
    int seconds = (int)config->stratum.connect_timeout + 1;
    struct body body = {.deadline = time(NULL) + seconds};
    body.stream = OSSL_HTTP_get(url, NULL, NULL, connection, connection, NULL, NULL, 0, NULL,
                                "application/json", 0, ANSWER_BYTES_MAX, seconds);
    json_t *page = body.stream ? json_load_callback(read_body, &body, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    BIO_free(body.stream);
    BIO_free(connection);
    if (json_is_array(json_object_get(page, "devices")))
        return page;
    json_decref(page);
    fail(error, "what listens there gave none");
    return NULL;
}

// The page comes from the network, so nothing in it may steer the terminal.
static struct phrase words(const json_t *object, const char *key)
{
    struct phrase phrase;
    const char *text = json_string_value(json_object_get(object, key));
    snprintf(phrase.text, sizeof phrase.text, "%s", text ? text : "-");
    for (char *c = phrase.text; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    return phrase;
}

static double number(const json_t *object, const char *key)
{
    double value = json_number_value(json_object_get(object, key));
    return GREATER(0, LESSER(value, 1e18));
}

static struct phrase measure(const json_t *object, const char *key, const char *unit)
{
    struct phrase phrase = {"-"};
    if (json_is_number(json_object_get(object, key)))
        snprintf(phrase.text, sizeof phrase.text, "%.0f%s", number(object, key), unit);
    return phrase;
}

// The unit decides, since a newer miner may run an algorithm that this one does not know.
static struct phrase rate(const json_t *page, const json_t *object, const char *key)
{
    const char *alike = strcmp(words(page, "unit").text, "H/s") == 0 ? "sha256d" : "beamhash3";
    return rate_text(algo_find(alike), number(object, key));
}

#define ROW "%-7s %-12s %-9s %13s %5s %6s %4s %8s %8s %5s %7s  %s"

static void print_row(const json_t *page, const json_t *object, const char *label)
{
    const json_t *shares = json_object_get(object, "shares");
    printf(ROW, label, words(object, "pci").text, words(object, "state").text,
           rate(page, object, "rate").text, measure(object, "celsius", " C").text,
           measure(object, "watts", " W").text, measure(object, "fan_percent", "%").text,
           measure(shares, "accepted", "").text, measure(shares, "rejected", "").text,
           measure(shares, "stale", "").text, measure(object, "invalid", "").text,
           words(object, "name").text);
    if (number(object, "benched_seconds") > 0)
        printf(" (sits out for %s more)", duration_text(number(object, "benched_seconds")).text);
    putchar('\n');
}

static void print_table(const json_t *page)
{
    const json_t *pool = json_object_get(page, "pool"), *devices = json_object_get(page, "devices");
    printf("adit %s, %s, up %s: %s\n", words(page, "version").text, words(page, "algo").text,
           duration_text(number(page, "uptime_seconds")).text,
           json_is_true(json_object_get(page, "healthy")) ? "mining" : words(page, "problem").text);
    printf("pool %.0f: %s port %.0f, %s, difficulty %.6g; accepted shares imply %s\n\n",
           number(pool, "index") + 1, words(pool, "host").text, number(pool, "port"),
           json_is_true(json_object_get(pool, "tls")) ? "TLS" : "no TLS", number(pool, "difficulty"),
           rate(page, page, "accepted_rate").text);
    printf(ROW "\n", "DEVICE", "PCI", "STATE", "RATE", "TEMP", "POWER", "FAN", "ACCEPTED", "REJECTED",
           "STALE", "INVALID", "NAME");
    for (size_t i = 0; i < json_array_size(devices); i++)
        print_row(page, json_array_get(devices, i), words(json_array_get(devices, i), "label").text);
    print_row(page, page, "total");
}

int command_status(const struct config *config)
{
    struct error error;
    char address[ADDRESS_TEXT_SIZE];
    json_t *page = fetch(config, address_format(address, &config->api), &error);
    if (!page) {
        log_error(
            "no status from %s: %s; the miner must run with --api, and `adit status` needs the same --api "
            "or -c",
            address, error.text);
        return EXIT_FAILED;
    }
    if (config->json)
        print_json(json_incref(page));
    else
        print_table(page);
    json_decref(page);
    return EXIT_DONE;
}
