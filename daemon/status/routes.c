#include "daemon/status/routes.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <string.h>
#include <unistd.h>

#include "daemon/status/json.h"
#include "daemon/status/prometheus.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

// Puts a file of daemon/status/web/ into the program, as a string.
// clang-format off
#define EMBED(name, file) \
    extern const char (name)[]; \
    __asm__(".pushsection .rodata; " #name ": .incbin \"daemon/status/web/" file "\"; .byte 0; .popsection")
// clang-format on

EMBED(web_html, "index.html");
EMBED(web_style, "page.css");
EMBED(web_script, "page.js");

static void write_json(json_t *value, FILE *body)
{
    json_dumpf(value, body, JSON_REAL_PRECISION(9));
    fputc('\n', body);
    json_decref(value);
}

static void write_status(const struct snapshot *snapshot, double age, FILE *body)
{
    write_json(snapshot_json(snapshot, age), body);
}

static void write_history(const struct snapshot *snapshot, double age, FILE *body)
{
    (void)age;
    write_json(history_json(&snapshot->history), body);
}

// A route has a fixed text or a function that writes it. /healthz has neither.
static const struct route {
    const char *path, *content_type, *text;
    void (*write)(const struct snapshot *snapshot, double age, FILE *body);
} routes[] = {
    {"/", "text/html; charset=utf-8", web_html, NULL},
    {"/page.css", "text/css; charset=utf-8", web_style, NULL},
    {"/page.js", "text/javascript; charset=utf-8", web_script, NULL},
    {"/status", "application/json", NULL, write_status},
    {"/history", "application/json", NULL, write_history},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", NULL, prometheus_write},
    {"/healthz", PLAIN_TEXT, NULL, NULL},
};

static bool is_listed(const char *name, const char *list)
{
    for (size_t length; *list; list += length + strspn(list + length, ", ")) {
        length = strcspn(list, ", ");
        if (length == strlen(name) && strncasecmp(list, name, length) == 0)
            return true;
    }
    return false;
}

// A web site can point its own name at a rig's address ("DNS rebinding"), and a visitor's browser then lets
// the site read the rig's answers. Such a request carries the site's name as its Host. So the names that pass
// are those that nobody can register on the internet, the rig's own, and those that the operator listed.
static bool is_allowed_host(const char *host, const char *allowed)
{
    char name[HOST_SIZE], own_name[HOST_SIZE] = "";
    struct in6_addr address;
    bool bracketed = *host == '[';
    int length = (int)strcspn(host + bracketed, bracketed ? "]%" : ":");
    if (length >= HOST_SIZE)
        return false;
    snprintf(name, sizeof name, "%.*s", length, host + bracketed);
    if (bracketed)
        return inet_pton(AF_INET6, name, &address) == 1;
    if (length && name[length - 1] == '.')
        name[length - 1] = '\0';
    gethostname(own_name, sizeof own_name);
    const char *last_dot = strrchr(name, '.');
    return !last_dot || inet_pton(AF_INET, name, &address) == 1 ||
           is_listed(last_dot + 1, "local localhost lan home internal localdomain arpa") ||
           is_listed(name, own_name) || is_listed(name, allowed);
}

static struct answer plain(unsigned code, const char *text, FILE *body)
{
    fprintf(body, "%s\n", text);
    return (struct answer){code, PLAIN_TEXT};
}

struct answer routes_answer(const struct request *request, const struct snapshot *snapshot, double age,
                            FILE *body)
{
    if (request->host && !is_allowed_host(request->host, request->allowed_hosts))
        return plain(MHD_HTTP_FORBIDDEN,
                     "adit does not answer to this name; use the rig's IP address, or add the name to "
                     "api-host in its config",
                     body);
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        return plain(MHD_HTTP_METHOD_NOT_ALLOWED, "this endpoint is read-only", body);
    const struct route *route = routes, *end = routes + COUNT_OF(routes);
    while (route < end && strcmp(route->path, request->path) != 0)
        route++;
    if (route == end)
        return plain(MHD_HTTP_NOT_FOUND, "adit serves /, /status, /history, /metrics and /healthz", body);

    if (route->text) {
        fputs(route->text, body);
    } else if (snapshot && route->write) {
        route->write(snapshot, age, body);
    } else {
        const char *problem = snapshot ? snapshot_problem(snapshot, age) : "starting";
        return plain(problem ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_OK, problem ? problem : "ok", body);
    }
    return (struct answer){MHD_HTTP_OK, route->content_type};
}
