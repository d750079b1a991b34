// Whatever a solver process sends, the daemon's side of it neither crashes nor hangs, and shows only
// printable text. The first byte of the input chooses who reads. The rest describes packets as good replies
// with changes, since random bytes would hardly ever have a reply's size. Each has a byte for its kind, one
// for a change of its size, and one for the number of bytes that are overwritten. Each of those has an offset
// of two bytes, and a value.
#include <stdlib.h>
#include <string.h>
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

static void make_good_reply(struct reply *reply, uint8_t kind, const struct algo *algo)
{
    memset(reply, 0, sizeof *reply);
    reply->kind = kind;
    if (kind == REPLY_OPENED) {
        reply->opened.presence = GPU_PRESENT;
        reply->opened.gpu = (struct device){.is_gpu = true, .uuid = "GPU-1"};
    } else if (kind == REPLY_READY) {
        reply->ready.solver = (struct solver){.depth = SOLVER_DEPTH_MAX, .batch = 1};
        strcpy(reply->ready.layout, "lean");
    } else if (kind == REPLY_FOUND) {
        reply->found.count = 1;
        reply->found.word_count = algo->candidate_words;
    }
}

static void send_packets(int socket, const struct algo *algo, const uint8_t *bytes, const uint8_t *end)
{
    static struct reply reply;
    for (unsigned i = 0; i < PACKETS_MAX && end - bytes >= 3; i++) {
        make_good_reply(&reply, bytes[0], algo);
        int8_t size_change = (int8_t)bytes[1];
        unsigned changes = bytes[2];
        for (bytes += 3; changes && end - bytes >= 3; changes--, bytes += 3)
            ((uint8_t *)&reply)[(bytes[0] | bytes[1] << 8) % sizeof reply] = bytes[2];
        send(socket, &reply, LESSER(reply_size(&reply) + size_change, sizeof reply), MSG_DONTWAIT);
    }
    shutdown(socket, SHUT_WR);
}

// What a listing does with its child's one reply.
static void read_as_listing(int socket)
{
    static struct reply reply;
    if (reply_receive(socket, &reply, 0) != RECEIVED_REPLY || reply.kind != REPLY_OPENED)
        return;
    const struct device *gpu = &reply.opened.gpu;
    const char *texts[] = {gpu->label, gpu->name, gpu->pci, gpu->uuid, gpu->chip};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        check_printable(NULL, texts[i]);
    if (reply.opened.presence != GPU_PRESENT)
        check_printable(NULL, reply.opened.error.text);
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
    const struct algo *algo = algo_find(algos[*bytes % COUNT_OF(algos)]);
    send_packets(sockets[1], algo, bytes + 1, bytes + size);
    if (*bytes < COUNT_OF(algos))
        read_as_worker(sockets[0], algo);
    else
        read_as_listing(sockets[0]);
    close(sockets[0]);
    close(sockets[1]);
    return 0;
}
