#include "daemon/reload.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "daemon/health/card_claims.h"
#include "daemon/reload_socket.h"
#include "daemon/system/exit_status.h"
#include "daemon/system/log.h"
#include "daemon/system/process.h"
#include "daemon/system/thread.h"
#include "daemon/tuning/tuning.h"

enum { CALLERS_MAX = 16 };

// The sockets of `adit reload` commands that wait for one outcome.
struct callers {
    int sockets[CALLERS_MAX];
    size_t count;
};

// One reload. While a step runs on libuv's thread, the loop's thread writes to nothing of it but `callers`.
struct attempt {
    uv_work_t work;
    struct config config;
    struct device_list list;
    bool usable, applied;
    struct error error;
    struct callers callers;
};

struct reloader {
    uv_loop_t *loop;
    reload_apply *apply;
    void *context;
    int listener; // -1 without one
    uv_poll_t listener_poll;

    struct attempt *applied; // holds the settings in force, unless they are the first
    struct attempt *current; // NULL while no reload is under way
    bool another_is_wanted, closed;
    struct callers next_callers; // they asked after `current` began, so its outcome is not theirs
};

static void answer_all(struct callers *callers, const char *failure)
{
    for (size_t i = 0; i < callers->count; i++)
        reload_socket_answer(callers->sockets[i], failure);
    callers->count = 0;
}

// Runs on libuv's thread.
static void read_and_check(uv_work_t *work)
{
    struct attempt *attempt = ((struct reloader *)work->data)->current;
    struct config *config = &attempt->config;
    int argc;
    char *const *argv = process_arguments(&argc);
    attempt->usable = config_read(config, argc, argv, &attempt->error) &&
                      devices_choose_for_mining(config, &attempt->list, &attempt->error) == EXIT_DONE &&
                      log_check_file(config->log_file, &attempt->error);
    if (attempt->usable)
        tuning_prepare(config, &attempt->list);
}

// Runs on libuv's thread.
static void settle_cards(uv_work_t *work)
{
    const struct attempt *attempt = ((struct reloader *)work->data)->current;
    if (attempt->applied)
        card_claims_update(&attempt->list);
    else if (attempt->usable)
        tuning_undo();
}

static void announce(const struct config *config)
{
    log_restyle(log_style_of(config));
    log_use_file(config->log_file);
    for (size_t i = 0; i < config->warning_count; i++)
        log_warning("%s", config->warnings[i]);
    log_info("reloaded the settings");
}

static void finish(uv_work_t *work, int status)
{
    (void)status;
    struct reloader *reloader = work->data;
    struct attempt *attempt = reloader->current;
    reloader->current = NULL;
    if (!reloader->closed) {
        if (!attempt->applied)
            log_error("reload failed, and the old settings stay in force: %s", attempt->error.text);
        sd_notify(false, "READY=1");
        answer_all(&attempt->callers, attempt->applied ? NULL : attempt->error.text);
    }
    if (!attempt->applied)
        free(attempt);
    if (reloader->another_is_wanted)
        reloader_request(reloader);
}

static void put_in_force(uv_work_t *work, int status)
{
    struct reloader *reloader = work->data;
    struct attempt *attempt = reloader->current;
    if (reloader->closed) {
        finish(work, status);
        return;
    }
    attempt->applied = attempt->usable &&
                       reloader->apply(reloader->context, &attempt->config, &attempt->list, &attempt->error);
    if (attempt->applied) {
        free(reloader->applied);
        reloader->applied = attempt;
        announce(&attempt->config);
    }
    uv_queue_work(reloader->loop, work, settle_cards, finish);
}

void reloader_request(struct reloader *reloader)
{
    reloader->another_is_wanted = reloader->current != NULL;
    if (reloader->current || reloader->closed)
        return;
    sd_notify(false, "RELOADING=1");
    struct attempt *attempt = reloader->current = must(calloc(1, sizeof *attempt));
    attempt->work.data = reloader;
    attempt->callers = reloader->next_callers;
    reloader->next_callers.count = 0;
    uv_queue_work(reloader->loop, &attempt->work, read_and_check, put_in_force);
}

static void on_caller(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct reloader *reloader = poll->data;
    struct callers *callers = &reloader->next_callers;
    int caller = reload_socket_accept(reloader->listener);
    if (caller < 0)
        return;
    if (callers->count == CALLERS_MAX) {
        reload_socket_answer(caller, "an earlier reload still waits for a file or for the driver");
        return;
    }
    callers->sockets[callers->count++] = caller;
    reloader_request(reloader);
}

struct reloader *reloader_start(uv_loop_t *loop, reload_apply *apply, void *context)
{
    struct reloader *reloader = must(malloc(sizeof *reloader));
    *reloader = (struct reloader){.loop = loop, .apply = apply, .context = context};
    reloader->listener = reload_socket_listen();
    if (reloader->listener < 0) {
        log_warning("`adit reload` cannot reach this miner (%s); SIGHUP still reloads it", strerror(errno));
        return reloader;
    }
    must_make("the event loop", uv_poll_init(loop, &reloader->listener_poll, reloader->listener));
    reloader->listener_poll.data = reloader;
    uv_poll_start(&reloader->listener_poll, UV_READABLE, on_caller);
    return reloader;
}

void reloader_close(struct reloader *reloader)
{
    reloader->closed = true;
    const char *failure = "the miner is stopping";
    if (reloader->current)
        answer_all(&reloader->current->callers, failure);
    answer_all(&reloader->next_callers, failure);
    if (reloader->listener >= 0) {
        uv_close((uv_handle_t *)&reloader->listener_poll, NULL);
        close(reloader->listener);
    }
}

void reloader_destroy(struct reloader *reloader)
{
    free(reloader->applied);
    free(reloader);
}
