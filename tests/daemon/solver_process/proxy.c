// The order of a proxy's requests. The test plays the solver process, and sends its replies in advance.
#include <sys/socket.h>

#include "daemon/solver_process/proxy.h"
#include "tests/suite.h"

static int child_socket;
static struct searcher *searcher;
static struct puzzle puzzle;
static struct reply reply;
static struct error error;

static bool never(void *context)
{
    (void)context;
    return false;
}

static void send_reply(void)
{
    ck_assert_int_gt(send(child_socket, &reply, reply_size(&reply), 0), 0);
}

// The requests since the last call, a letter for each: New solver, Queue, Collect or Destroy. B is one
// request that both queues and collects.
static const char *take_requests(void)
{
    static const char letter_of[] = {
        [REQUEST_CREATE] = 'N', [REQUEST_QUEUE] = 'Q', [REQUEST_COLLECT] = 'C', [REQUEST_DESTROY] = 'D'};
    static char letters[32];
    size_t count = 0;
    for (struct request request; recv(child_socket, &request, sizeof request, MSG_DONTWAIT) > 0;)
        letters[count++] =
            request.kind == REQUEST_QUEUE && request.queue.also_collects ? 'B' : letter_of[request.kind];
    letters[count] = '\0';
    return letters;
}

static void build_solver(bool overlaps)
{
    reply = (struct reply){
        .kind = REPLY_READY,
        .ready = {.solver = {.depth = SOLVER_DEPTH_MAX, .batch = 1, .overlaps = overlaps}, .layout = "lean"}};
    send_reply();
    ck_assert_msg(searcher_prepare(searcher, &puzzle, &error), "%s", error.text);
    ck_assert_str_eq(take_requests(), "N");
}

static void start(bool overlaps)
{
    static struct device gpu = {.is_gpu = true};
    int sockets[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets), 0);
    child_socket = sockets[1];
    searcher = searcher_create(&(struct solver_setup){.device = &gpu, .cancelled = never}, NULL);
    proxy_attach(searcher, 60, NULL)->child.socket = sockets[0];
    puzzle = puzzle_blank(algo_find("sha256d"));
    build_solver(overlaps);
}

static void queue(unsigned searches)
{
    while (searches--)
        ck_assert(searcher_queue(searcher, &(struct task){.search = {.puzzle = puzzle, .count = 1}}, &error));
}

static void send_found(uint32_t nonce)
{
    reply = (struct reply){.kind = REPLY_FOUND, .found = {.count = 1, .word_count = 1, .words = {nonce}}};
    send_reply();
}

static void collect(uint32_t nonce)
{
    send_found(nonce);
    ck_assert_msg(searcher_collect(searcher, &error), "%s", error.text);
    ck_assert_uint_eq(*searcher->candidates.words, nonce);
}

START_TEST(a_deep_queue_is_asked_ahead_and_each_search_only_once)
{
    start(false);
    queue(4);
    collect(1);
    ck_assert_str_eq(take_requests(), "QQBB");
    queue(1);
    collect(2);
    ck_assert_str_eq(take_requests(), "B");
    for (uint32_t nonce = 3; nonce <= 5; nonce++)
        collect(nonce);
    ck_assert_str_eq(take_requests(), "CC");
}
END_TEST

START_TEST(a_search_that_may_still_run_is_not_asked_for_ahead)
{
    start(true);
    queue(3);
    collect(1);
    ck_assert_str_eq(take_requests(), "QQQC");
}
END_TEST

START_TEST(a_solver_that_overlaps_is_asked_one_search_later)
{
    start(true);
    queue(4);
    collect(1);
    ck_assert_str_eq(take_requests(), "QQQB");
}
END_TEST

// The child waits for each result that is asked for, and meanwhile launches none of the later searches.
START_TEST(the_longest_queue_is_asked_only_one_search_ahead)
{
    start(false);
    queue(SOLVER_DEPTH_MAX);
    ck_assert_str_eq(take_requests(), "QQBBQQQQ");
}
END_TEST

START_TEST(the_next_solver_never_gets_results_that_were_asked_ahead)
{
    start(false);
    queue(4);
    send_found(1);
    send_found(2);
    searcher_drop_solver(searcher);
    ck_assert_str_eq(take_requests(), "QQBBD");
    build_solver(false);
    queue(1);
    collect(3);
    ck_assert_str_eq(take_requests(), "QC");
}
END_TEST

SUITE("proxy", a_deep_queue_is_asked_ahead_and_each_search_only_once,
      a_search_that_may_still_run_is_not_asked_for_ahead, a_solver_that_overlaps_is_asked_one_search_later,
      the_longest_queue_is_asked_only_one_search_ahead,
      the_next_solver_never_gets_results_that_were_asked_ahead)
