#include "daemon/system/process.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "daemon/commands/commands.h"
#include "daemon/system/log.h"
#include "daemon/system/thread.h"

enum { DEADLINE_MILLISECONDS = 1500 };
static const double last_words_seconds = 0.2;

static struct {
    int argc;
    char *const *argv;
    char program[PATH_MAX];
    sigset_t signals;
    bool hangup_reloads;
    pthread_mutex_t lock; // of `listener`
    uv_async_t *listener;
    atomic_int stop_signal, status;
    atomic_bool reload_asked, has_deadline;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

void process_start(int argc, char *const argv[])
{
    process.argc = argc;
    process.argv = argv;
    // Now, because after an upgrade the kernel names the file as deleted.
    uv_exepath(process.program, &(size_t){sizeof process.program});
    signal(SIGPIPE, SIG_IGN);
}

char *const *process_arguments(int *count)
{
    *count = process.argc;
    return process.argv;
}

static void wait_for_signals(void *unused)
{
    (void)unused;
    for (int number; sigwait(&process.signals, &number) == 0;) {
        bool stops = number != SIGHUP || !process.hangup_reloads;
        if (stops)
            process.stop_signal = number;
        else
            process.reload_asked = true;
        pthread_mutex_lock(&process.lock);
        bool heard = process.listener && uv_async_send(process.listener) == 0;
        pthread_mutex_unlock(&process.lock);
        if (stops && !heard && !process.has_deadline)
            process_end(EXIT_DONE);
        if (stops && !process.has_deadline)
            process_set_deadline(EXIT_DONE);
    }
}

// The signals stay blocked across a restart, so one that comes in between waits for the new program.
void process_take_signals(bool hangup_reloads)
{
    process.hangup_reloads = hangup_reloads;
    sigemptyset(&process.signals);
    sigaddset(&process.signals, SIGINT);
    sigaddset(&process.signals, SIGTERM);
    // A blocked signal arrives even if it is ignored, which would undo nohup.
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup_reloads || hangup.sa_handler != SIG_IGN)
        sigaddset(&process.signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &process.signals, NULL);
    uv_thread_t thread;
    thread_start(&thread, wait_for_signals, NULL);
}

void process_listen(uv_async_t *wake)
{
    pthread_mutex_lock(&process.lock);
    process.listener = wake;
    pthread_mutex_unlock(&process.lock);
}

int process_stop_signal(void)
{
    return process.stop_signal;
}

bool process_take_reload(void)
{
    return atomic_exchange(&process.reload_asked, false);
}

static void wait_for_deadline(void *unused)
{
    (void)unused;
    uv_sleep(DEADLINE_MILLISECONDS);
    log_debug("ending without the work that is still under way");
    process_end(process.status);
}

void process_set_deadline(int status)
{
    process.status = status;
    if (!atomic_exchange(&process.has_deadline, true)) {
        uv_thread_t thread;
        thread_start(&thread, wait_for_deadline, NULL);
    }
}

// `exit` would join libuv's pool and run CUDA's destructors, and either may be stuck.
void process_end(int status)
{
    log_flush(last_words_seconds);
    if (status != PROCESS_RESTART)
        _exit(status);
    if (process.stop_signal)
        _exit(EXIT_DONE);
    execv(process.program, process.argv);
    log_error("cannot start %s again: %s", process.program, strerror(errno));
    log_flush(last_words_seconds);
    _exit(EXIT_FAILED);
}
