#include "tests/daemon/scripted_child.h"

#include <check.h>
#include <sys/socket.h>

#include "daemon/workers/solver_setup.h"

static int child_socket;

void scripted_child_send(const struct reply *reply)
{
    ck_assert_int_gt(send(child_socket, reply, reply_size(reply), 0), 0);
}

const char *scripted_child_requests(void)
{
    static const char letter_of[] = {[REQUEST_CREATE] = 'N',
                                     [REQUEST_QUEUE] = 'Q',
                                     [REQUEST_WITHDRAW] = 'W',
                                     [REQUEST_COLLECT] = 'C',
                                     [REQUEST_DESTROY] = 'D'};
    static char letters[2 * IN_FLIGHT_MAX];
    size_t count = 0;
    for (struct request request; recv(child_socket, &request, sizeof request, MSG_DONTWAIT) > 0;)
        letters[count++] = letter_of[request.kind];
    letters[count] = '\0';
    return letters;
}

void scripted_child_build_solver(struct searcher *searcher)
{
    static const struct reply ready = {
        .kind = REPLY_READY, .ready = {.solver = {.depth = SOLVER_DEPTH_MAX, .batch = 1}, .layout = "lean"}};
    scripted_child_send(&ready);
    struct puzzle puzzle = puzzle_blank(algo_find("sha256d"));
    struct error error;
    ck_assert_msg(searcher_prepare(searcher, &puzzle, &error), "%s", error.text);
    ck_assert_str_eq(scripted_child_requests(), "N");
}

struct searcher *scripted_child_start(struct proxy **proxy)
{
    static struct device gpu = {.is_gpu = true};
    int sockets[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets), 0);
    child_socket = sockets[1];
    struct solver_setup setup = solver_setup_for(&(struct solver_settings){0}, &gpu);
    struct searcher *searcher = searcher_create(&setup, NULL);
    *proxy = proxy_attach(searcher, 60, NULL);
    (*proxy)->child.socket = sockets[0];
    scripted_child_build_solver(searcher);
    return searcher;
}
