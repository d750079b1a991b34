#include "daemon/reload_socket.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { BACKLOG = 16 };

static const char success[] = "ok";

// Returns the address's size. The zero byte at the start of its path makes it abstract.
static socklen_t address_of(pid_t miner, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "adit/reload/%d", miner);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

static struct ucred peer_of(int connection)
{
    struct ucred peer = {.uid = (uid_t)-1};
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}

int reload_socket_listen(void)
{
    struct sockaddr_un address;
    socklen_t size = address_of(getpid(), &address);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 ||
        (bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, BACKLOG) == 0))
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

int reload_socket_accept(int listener)
{
    int caller = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (caller < 0)
        return -1;
    uid_t user = peer_of(caller).uid;
    if (user == 0 || user == geteuid())
        return caller;
    reload_socket_answer(caller, "only root and the miner's own user may reload it");
    return -1;
}

void reload_socket_answer(int caller, const char *failure)
{
    const char *text = failure ? failure : success;
    send(caller, text, strlen(text), MSG_NOSIGNAL);
    close(caller);
}

static bool ask(int connection, pid_t miner, struct error *error)
{
    if (kill(miner, 0) != 0 && errno == ESRCH)
        return fail(error, "there is no process %d", miner);
    struct sockaddr_un address;
    socklen_t size = address_of(miner, &address);
    // Any process may take any abstract name, so the one that answers must be the one that was meant.
    if (connect(connection, (struct sockaddr *)&address, size) != 0 || peer_of(connection).pid != miner)
        return fail(error,
                    "process %d takes no reloads: it is not `adit mine`, is still starting, or was started "
                    "before an upgrade from 0.1.0 and needs a restart",
                    miner);
    char answer[sizeof error->text] = "";
    if (recv(connection, answer, sizeof answer - 1, 0) <= 0)
        return fail(error, "the miner ended before it had answered");
    if (strcmp(answer, success) != 0)
        return fail(error, "reload failed, and the old settings stay in force: %s", answer);
    return true;
}

bool reload_socket_ask(pid_t miner, struct error *error)
{
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return fail(error, "cannot make a socket: %s", strerror(errno));
    bool reloaded = ask(connection, miner, error);
    close(connection);
    return reloaded;
}
