// `adit status`: shows one running miner, or a farm of them. Each miner is asked by a thread of its own, so a
// dead one holds up no other.
#include <string.h>
#include <unistd.h>

#include "config/config.h"
#include "daemon/commands/commands.h"
#include "daemon/status/fetch.h"
#include "daemon/status/format.h"
#include "daemon/status/terminal.h"
#include "daemon/system/log.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

static const double watch_seconds = 2;

#define CLEAR_SCREEN "\033[H\033[J"

static struct {
    const struct config *config;
    struct rig {
        const struct address *address;
        uv_thread_t thread;
        json_t *status;     // the latest answer; NULL if there was none
        struct error error; // why there was none; empty before the first try has ended
    } rigs[RIGS_MAX];
    size_t count;

    uv_mutex_t lock; // guards each rig's `status` and `error`, and what follows
    uv_cond_t changed;
    size_t tried; // rigs whose first try has ended
    bool stopping;
} farm;

// The lock is held. Returns early if the command is stopping.
static void wait_until(double end)
{
    while (!farm.stopping && clock_now() < end)
        wait_at_most(&farm.changed, &farm.lock, end - clock_now());
}

static void ask_rig(void *argument)
{
    struct rig *rig = argument;
    for (bool again = true; again;) {
        struct error error = {0};
        json_t *status = fetch_status(rig->address, farm.config->stratum.connect_timeout, &error);
        uv_mutex_lock(&farm.lock);
        farm.tried += !rig->status && !*rig->error.text;
        json_decref(rig->status);
        rig->status = status;
        rig->error = error;
        if (farm.tried == farm.count)
            uv_cond_broadcast(&farm.changed);
        if (farm.config->watch)
            wait_until(clock_now() + watch_seconds);
        again = farm.config->watch && !farm.stopping;
        uv_mutex_unlock(&farm.lock);
    }
}

// A rig that is named twice would count twice in the total.
static void add_rig(const struct address *address)
{
    for (const struct rig *rig = farm.rigs; rig < farm.rigs + farm.count; rig++)
        if (rig->address->port == address->port && strcasecmp(rig->address->host, address->host) == 0)
            return;
    farm.rigs[farm.count++].address = address;
}

// The lock is held. Returns the array that `terminal_print_farm` takes, which shares nothing with the
// threads.
static json_t *latest_answers(void)
{
    json_t *answers = must(json_array());
    for (const struct rig *rig = farm.rigs; rig < farm.rigs + farm.count; rig++) {
        char address[ADDRESS_TEXT_SIZE];
        address_format(address, rig->address);
        log_sanitise(address);
        const char *error = !rig->status && *rig->error.text ? rig->error.text : NULL;
        json_array_append_new(answers, must(json_pack("{s:s,s:s?,s:o?}", "address", address, "error", error,
                                                      "status", json_deep_copy(rig->status))));
    }
    return answers;
}

static void show_one_miner(const json_t *answer)
{
    json_t *status = json_object_get(answer, "status");
    const char *error = json_string_value(json_object_get(answer, "error"));
    if (error)
        log_error("no status from %s: %s; the miner must run with --api, and `adit status` needs the same "
                  "--api or -c",
                  json_string_value(json_object_get(answer, "address")), error);
    else if (json_is_object(status) && farm.config->json)
        print_json(json_incref(status));
    else if (json_is_object(status))
        terminal_print_rig(status, stdout);
}

static void show_farm(json_t *answers)
{
    if (farm.config->json) {
        print_json(json_pack("{s:O}", "rigs", answers));
        return;
    }
    terminal_print_farm(answers, stdout);
    const json_t *first = json_object_get(json_array_get(answers, 0), "status");
    if (farm.count == 1 && json_is_object(first)) {
        putchar('\n');
        terminal_print_rig(first, stdout);
    }
}

// The lock is held, and is given up while the output is written.
static void show(void)
{
    json_t *answers = latest_answers();
    uv_mutex_unlock(&farm.lock);
    if (farm.config->watch && !farm.config->json) {
        fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "\n", stdout);
        fflush(stdout);
    }
    if (farm.config->rig_count)
        show_farm(answers);
    else
        show_one_miner(json_array_get(answers, 0));
    json_decref(answers);
    uv_mutex_lock(&farm.lock);
}

// The lock is held. Ctrl+C ends the process, so this returns only if nobody reads the output any more.
static void watch(void)
{
    double end = clock_now() + watch_seconds;
    while (farm.tried < farm.count && clock_now() < end)
        wait_at_most(&farm.changed, &farm.lock, end - clock_now());
    for (show(); !ferror(stdout); show())
        wait_until(clock_now() + watch_seconds);
}

int command_status(const struct config *config)
{
    farm.config = config;
    for (size_t i = 0; i < config->rig_count; i++)
        add_rig(&config->rigs[i]);
    if (!config->rig_count)
        add_rig(&config->api);
    lock_init(&farm.lock, &farm.changed);
    for (struct rig *rig = farm.rigs; rig < farm.rigs + farm.count; rig++)
        thread_start(&rig->thread, ask_rig, rig);

    uv_mutex_lock(&farm.lock);
    if (config->watch) {
        watch();
    } else {
        while (farm.tried < farm.count)
            uv_cond_wait(&farm.changed, &farm.lock);
        show();
    }
    farm.stopping = true;
    uv_cond_broadcast(&farm.changed);
    uv_mutex_unlock(&farm.lock);

    int status = EXIT_DONE;
    for (struct rig *rig = farm.rigs; rig < farm.rigs + farm.count; rig++) {
        uv_thread_join(&rig->thread);
        if (!rig->status)
            status = EXIT_FAILED;
        json_decref(rig->status);
    }
    lock_destroy(&farm.lock, &farm.changed);
    return status;
}
