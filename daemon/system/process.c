#include "daemon/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "daemon/system/exit_status.h"
#include "daemon/system/log.h"
#include "daemon/system/thread.h"
#include "gpu/base/clock.h"

enum { DEADLINE_MILLISECONDS = 1500, TERMINAL_CHECK_NANOSECONDS = 250 * 1000 * 1000 };
static const double log_flush_seconds = 0.2;

// A shell passes a hang-up on to its jobs, and that SIGHUP looks like any other. What tells it apart is that
// the terminal goes away at about the same time, a little before or after.
static const double same_event_seconds = 2;

static struct {
    int argc;
    char *const *argv;
    sigset_t signals;
    bool hangup_reloads, under_nohup, started_on_terminal;
    pthread_mutex_t lock; // guards `listener`
    uv_async_t *listener;
    atomic_int stop_signal, status;
    atomic_bool reload_asked, has_deadline;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void mask_hangup(int how)
{
    sigset_t hangup;
    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    pthread_sigmask(how, &hangup, NULL);
}

void process_block_hangup(void)
{
    mask_hangup(SIG_BLOCK);
}

void process_unblock_hangup(void)
{
    mask_hangup(SIG_UNBLOCK);
}

// /dev/tty is the controlling terminal. It can no longer be opened once that has hung up, or its shell has
// ended. A lack of descriptors tells nothing about it.
static bool has_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return errno == EMFILE || errno == ENFILE;
    close(terminal);
    return true;
}

void process_start(int argc, char *const argv[])
{
    process.argc = argc;
    process.argv = argv;
    process.started_on_terminal = has_terminal();
    // A write to a closed socket, or past `ulimit -f`, then fails like any other.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

char *const *process_arguments(int *count)
{
    *count = process.argc;
    return process.argv;
}

// Returns whether anybody listens.
static bool wake_listener(void)
{
    pthread_mutex_lock(&process.lock);
    bool woken = process.listener && uv_async_send(process.listener) == 0;
    pthread_mutex_unlock(&process.lock);
    return woken;
}

static void ask_to_stop(int signal_number)
{
    process.stop_signal = signal_number;
    bool woken = wake_listener();
    if (process.has_deadline)
        return;
    if (!woken)
        process_end(EXIT_DONE);
    process_set_deadline(EXIT_DONE);
}

static void wait_for_signals(void *unused)
{
    (void)unused;
    bool watches_terminal = process.started_on_terminal && process.hangup_reloads && !process.under_nohup;
    double last_hangup = -INFINITY, terminal_lost = -INFINITY;
    for (;;) {
        siginfo_t info;
        const struct timespec interval = {.tv_nsec = TERMINAL_CHECK_NANOSECONDS};
        int number = sigtimedwait(&process.signals, &info, watches_terminal ? &interval : NULL);
        double now = clock_now();
        if (watches_terminal && !has_terminal()) {
            watches_terminal = false;
            terminal_lost = now;
            if (now < last_hangup + same_event_seconds)
                ask_to_stop(SIGHUP);
        }
        if (number < 0)
            continue;

        bool from_terminal = info.si_code == SI_KERNEL || now < terminal_lost + same_event_seconds;
        if (number != SIGHUP || (!process.under_nohup && (from_terminal || !process.hangup_reloads))) {
            ask_to_stop(number);
        } else if (process.hangup_reloads && !from_terminal) {
            last_hangup = now;
            process.reload_asked = true;
            wake_listener();
        }
    }
}

void process_take_signals(bool hangup_reloads)
{
    // nohup ignores SIGHUP, but a signal that is blocked arrives all the same.
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    process.under_nohup = hangup.sa_handler == SIG_IGN;
    process.hangup_reloads = hangup_reloads;
    sigemptyset(&process.signals);
    sigaddset(&process.signals, SIGINT);
    sigaddset(&process.signals, SIGTERM);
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

// `exit` would join libuv's pool, where a thread may be stuck.
void process_end(int status)
{
    log_flush(log_flush_seconds);
    _exit(status);
}
