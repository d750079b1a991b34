// The order of a proxy's requests, and which answers it believes.
#include "tests/daemon/scripted_child.h"
#include "tests/suite.h"

static struct searcher *searcher;
static struct proxy *proxy;
static struct error error;

static void queue(unsigned searches)
{
    struct task task = {.search = {.puzzle = puzzle_blank(searcher->setup.algo), .count = 1}};
    while (searches--)
        ck_assert(searcher_queue(searcher, &task, &error));
}

static void send_found(uint32_t nonce, bool cut_short)
{
    scripted_child_send(
        &(struct reply){.kind = REPLY_FOUND,
                        .found = {.count = 1, .word_count = 1, .cut_short = cut_short, .words = {nonce}}});
}

static void collect(uint32_t nonce)
{
    ck_assert_msg(searcher_collect(searcher, &error), "%s", error.text);
    ck_assert_uint_eq(*searcher->candidates.words, nonce);
}

START_TEST(results_are_asked_for_unless_they_are_next_in_the_socket)
{
    searcher = scripted_child_start(&proxy);
    queue(2);
    send_found(1, false);
    scripted_child_send(&(struct reply){.kind = REPLY_NOTE});
    send_found(2, false);
    collect(1);
    ck_assert_str_eq(scripted_child_requests(), "QQ");
    collect(2);
    ck_assert_str_eq(scripted_child_requests(), "C");
}
END_TEST

START_TEST(only_a_withdrawn_search_may_be_cut_short)
{
    searcher = scripted_child_start(&proxy);
    queue(1);
    proxy_withdraw(proxy);
    proxy_withdraw(proxy);
    queue(1);
    ck_assert_str_eq(scripted_child_requests(), "QWQ");
    for (uint32_t search = 1; search <= 2; search++) {
        send_found(search, true);
        collect(search);
        ck_assert(searcher->candidates.cut_short == (search == 1));
    }
}
END_TEST

START_TEST(the_next_solver_never_gets_the_answers_of_the_last)
{
    searcher = scripted_child_start(&proxy);
    queue(2);
    send_found(1, false);
    send_found(2, true);
    searcher_drop_solver(searcher);
    ck_assert_str_eq(scripted_child_requests(), "QQWD");
    scripted_child_build_solver(searcher);
    queue(1);
    send_found(3, true);
    collect(3);
    ck_assert(!searcher->candidates.cut_short);
}
END_TEST

// A request that finds the socket full counts as the child's death.
START_TEST(the_socket_has_room_for_a_child_that_reads_nothing)
{
    searcher = scripted_child_start(&proxy);
    for (unsigned search = 0; search < IN_FLIGHT_MAX; search++) {
        queue(1);
        proxy_withdraw(proxy);
    }
    ck_assert(proxy_is_open(proxy));
}
END_TEST

SUITE("proxy", results_are_asked_for_unless_they_are_next_in_the_socket,
      only_a_withdrawn_search_may_be_cut_short, the_next_solver_never_gets_the_answers_of_the_last,
      the_socket_has_room_for_a_child_that_reads_nothing)
