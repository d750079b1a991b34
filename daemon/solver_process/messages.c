#include "daemon/solver_process/messages.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "daemon/device_list.h"
#include "daemon/health/card_files.h"

#define END_OF(member) (offsetof(struct reply, member) + sizeof((struct reply *)0)->member)

size_t reply_size(const struct reply *reply)
{
    switch (reply->kind) {
    case REPLY_OPENED:
        return END_OF(opened);
    case REPLY_NOTE:
        return END_OF(note);
    case REPLY_READY:
        return END_OF(ready);
    case REPLY_FOUND:
        return offsetof(struct reply, found.words) + reply->found.word_count * sizeof(uint32_t);
    case REPLY_FAILED:
        return END_OF(failure);
    default:
        return END_OF(kind);
    }
}

static bool check_text(char *text, size_t size)
{
    if (!memchr(text, '\0', size))
        return false;
    keep_printable(text);
    return true;
}

// These become part of file names.
static bool check_id(char *id, size_t size)
{
    return check_text(id, size) && strspn(id, CARD_ID_CHARACTERS) == strlen(id);
}

// Any other byte in a bool is undefined behaviour as soon as it is read.
static bool check_bool(const bool *value)
{
    return *(const unsigned char *)value <= 1;
}

static bool check_error(struct error *error)
{
    return (unsigned)error->kind <= ERROR_DEVICE_LOST && check_text(error->text, sizeof error->text);
}

static bool check_gpu(struct device *gpu)
{
    return check_bool(&gpu->is_gpu) && gpu->is_gpu && check_bool(&gpu->is_integrated) &&
           (unsigned)gpu->vendor < VENDOR_COUNT && check_text(gpu->label, sizeof gpu->label) &&
           check_text(gpu->name, sizeof gpu->name) && check_id(gpu->pci, sizeof gpu->pci) &&
           check_id(gpu->uuid, sizeof gpu->uuid) && check_text(gpu->chip, sizeof gpu->chip);
}

static bool check_solver(const struct solver *solver)
{
    return check_bool(&solver->overlaps) && solver->depth > solver->overlaps &&
           solver->depth <= SOLVER_DEPTH_MAX && solver->batch > 0;
}

static bool check_reply(struct reply *reply, size_t size)
{
    if (size > sizeof *reply || size != reply_size(reply))
        return false;
    switch (reply->kind) {
    case REPLY_OPENED:
        if (reply->opened.presence == GPU_PRESENT)
            return check_gpu(&reply->opened.gpu) && *reply->opened.gpu.uuid;
        return reply->opened.presence < GPU_PRESENT && check_gpu(&reply->opened.gpu) &&
               check_error(&reply->opened.error);
    case REPLY_BUSY:
        return true;
    case REPLY_NOTE:
        return check_text(reply->note, sizeof reply->note);
    case REPLY_READY:
        return check_solver(&reply->ready.solver) &&
               check_text(reply->ready.layout, sizeof reply->ready.layout);
    case REPLY_FOUND:
        return reply->found.count <= HITS_MAX && reply->found.began >= 0 &&
               reply->found.ended >= reply->found.began && isfinite(reply->found.ended);
    case REPLY_FAILED:
        return check_error(&reply->failure);
    default:
        return false;
    }
}

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool request_send(int socket, const struct request *request, int descriptor)
{
    union descriptor_space space = {.bytes = {0}};
    struct msghdr packet = {.msg_iov = &(struct iovec){(void *)request, sizeof *request}, .msg_iovlen = 1};
    if (descriptor >= 0) {
        packet.msg_control = &space;
        packet.msg_controllen = sizeof space;
        space.header.cmsg_len = CMSG_LEN(sizeof descriptor);
        space.header.cmsg_level = SOL_SOCKET;
        space.header.cmsg_type = SCM_RIGHTS;
        memcpy(space.bytes + CMSG_LEN(0), &descriptor, sizeof descriptor);
    }
    return sendmsg(socket, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) == sizeof *request;
}

bool request_receive(int socket, struct request *request, int *descriptor)
{
    union descriptor_space space;
    struct msghdr packet = {.msg_iov = &(struct iovec){request, sizeof *request},
                            .msg_iovlen = 1,
                            .msg_control = &space,
                            .msg_controllen = sizeof space};
    ssize_t size;
    do
        size = recvmsg(socket, &packet, MSG_CMSG_CLOEXEC);
    while (size < 0 && errno == EINTR);
    *descriptor = -1;
    if (size > 0 && packet.msg_controllen)
        memcpy(descriptor, space.bytes + CMSG_LEN(0), sizeof *descriptor);
    return size == sizeof *request;
}

bool reply_is_waiting(int socket, enum reply_kind kind)
{
    uint32_t next;
    return recv(socket, &next, sizeof next, MSG_PEEK | MSG_DONTWAIT) == sizeof next && next == kind;
}

enum receipt reply_receive(int socket, struct reply *reply, int milliseconds)
{
    if (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, milliseconds) <= 0)
        return RECEIVED_NOTHING;
    // With MSG_TRUNC the size is the packet's own, even where that is too large for the buffer.
    ssize_t size = recv(socket, reply, sizeof *reply, MSG_DONTWAIT | MSG_TRUNC);
    if (size <= 0)
        return RECEIVED_END;
    return check_reply(reply, (size_t)size) ? RECEIVED_REPLY : RECEIVED_NONSENSE;
}
