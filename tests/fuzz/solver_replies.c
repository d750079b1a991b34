// Whatever a solver process sends, the daemon's side of it neither crashes nor hangs, and shows only
// printable text. The first byte of the input chooses who reads. Packets follow, each as its length in two
// bytes, the number of its bytes that are given, and those bytes.
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/solver_process/proxy.h"
#include "gpu/known_answer.h"

enum { PACKETS_MAX = 16 };

static bool never(void *context)
{
    (void)context;
    return false;
}

static void check_printable(void *context, const char *text)
{
    (void)context;
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            abort();
}

// A packet is filled up with zeros to its length, so that a short input can make a large reply.
static void send_packets(int socket, const uint8_t *bytes, size_t size)
{
    static uint8_t packet[UINT16_MAX];
    for (unsigned i = 0; i < PACKETS_MAX && size > 3; i++) {
        size_t length = bytes[0] | bytes[1] << 8, given = LESSER((size_t)bytes[2], size - 3);
        memset(packet, 0, length);
        memcpy(packet, bytes + 3, given);
        send(socket, packet, length, MSG_DONTWAIT);
        bytes += 3 + given;
        size -= 3 + given;
    }
    shutdown(socket, SHUT_WR);
}

// What a listing does with its child's one reply.
static void read_as_listing(int socket)
{
    static struct reply reply;
    if (reply_receive(socket, &reply, 0) == RECEIVED_REPLY && reply.kind == REPLY_OPENED)
        check_printable(NULL, reply.opened.presence == GPU_PRESENT ? reply.opened.gpu.name
                                                                   : reply.opened.error.text);
}

static void read_as_worker(int socket, const struct algo *algo)
{
    struct device gpu = {.is_gpu = true};
    struct solver_setup setup = {.device = &gpu, .cancelled = never, .say = check_printable};
    struct searcher *searcher = searcher_create(&setup, NULL);
    struct proxy *proxy = proxy_attach(searcher, 1, NULL);
    proxy->child.socket = dup(socket);
    struct search search = known_search(algo);
    search.count = 1;
    struct check_result checked;
    struct error error;
    if (searcher_prepare(searcher, &search.puzzle, &error))
        while (searcher_run(searcher, &search, NULL, NULL, &checked, &error))
            continue;
    check_printable(NULL, error.text);
    proxy_destroy(proxy, searcher);
    searcher_destroy(searcher);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const algos[] = {"sha256d", "equihash48_5", "beamhash3"};
    int sockets[2];
    if (!size || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets) != 0)
        return 0;
    send_packets(sockets[1], bytes + 1, size - 1);
    if (*bytes < COUNT_OF(algos))
        read_as_worker(sockets[0], algo_find(algos[*bytes]));
    else
        read_as_listing(sockets[0]);
    close(sockets[0]);
    close(sockets[1]);
    return 0;
}
