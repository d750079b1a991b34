#include "daemon/solver_process/child_process.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/system/spawn.h"
#include "daemon/system/thread.h"
#include "gpu/solver.h"

// The rest of the environment may hold a wallet or a password, as HiveOS's does.
static const char general_environment[] = "PATH= HOME= TMPDIR= XDG_CACHE_HOME= LD_ GLIBC_TUNABLES= "
                                          "ASAN_OPTIONS= LSAN_OPTIONS= TSAN_OPTIONS= UBSAN_OPTIONS=";

static bool starts_with_one_of(const char *variable, const char *prefixes)
{
    for (size_t length; *prefixes; prefixes += length + (prefixes[length] == ' ')) {
        length = strcspn(prefixes, " ");
        if (strncmp(variable, prefixes, length) == 0)
            return true;
    }
    return false;
}

static bool is_inherited(const char *variable)
{
    return starts_with_one_of(variable, general_environment) || starts_with_one_of(variable, gpu_environment);
}

bool child_start(struct child *child, const char *name, struct error *error)
{
    int sockets[2];
    *child = NO_CHILD;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
        return fail(error, "cannot make a socket for a solver process: %s", strerror(errno));
    // Ctrl-C, a closed terminal and systemd's stop signal the daemon's children too. A child that died of
    // that would be taken for a faulty card, and lose the shares that it has found.
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGHUP);
    // This path names the running program's file even after an upgrade has replaced it.
    struct spawn_request request = {.program = "/proc/self/exe",
                                    .arguments = (char *[]){(char *)name, CHILD_ARGUMENT, NULL},
                                    .inherits = is_inherited,
                                    .input = sockets[1],
                                    .blocked = &blocked};
    child->pid = spawn(&request, error);
    close(sockets[1]);
    child->socket = sockets[0];
    if (!child->pid)
        child_hang_up(child);
    return child->pid != 0;
}

void child_hang_up(struct child *child)
{
    if (child->socket >= 0)
        close(child->socket);
    child->socket = -1;
}

void child_kill(struct child *child)
{
    if (child->pid)
        kill(child->pid, SIGKILL);
    child_hang_up(child);
}

bool child_wait(struct child *child, double seconds)
{
    for (struct wait_clock waited = {0}; child->pid; uv_sleep(5)) {
        if (waitpid(child->pid, &child->status, WNOHANG) != 0)
            break;
        if (wait_clock_read(&waited) >= seconds)
            return false;
    }
    child->pid = 0;
    return true;
}

static void reap(void *pid)
{
    waitpid(*(pid_t *)pid, NULL, 0);
    free(pid);
}

void child_release(struct child *child)
{
    child_hang_up(child);
    if (child_wait(child, 0))
        return;
    pid_t *pid = must(malloc(sizeof *pid));
    *pid = child->pid;
    child->pid = 0;
    uv_thread_t thread;
    thread_start(&thread, reap, pid);
    pthread_detach(thread);
}
