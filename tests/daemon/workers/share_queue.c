// A full mailbox holds a worker back and loses nothing.
#include "daemon/workers/share_queue.h"
#include "daemon/system/thread.h"
#include "tests/suite.h"

enum { SHARES = 20 * MAILBOX_SHARES };

static struct job *job;
static struct mailbox *mailbox;
static unsigned taken;

static void put_twice_as_many(void *unused)
{
    (void)unused;
    for (unsigned i = 0; i < 2 * SHARES; i++)
        mailbox_put(mailbox, &(struct share){.job = job, .worker = i});
}

static void take(uv_async_t *wake)
{
    for (struct share share; taken < SHARES && mailbox_take(mailbox, &share); taken++) {
        ck_assert_uint_eq(share.worker, taken);
        ck_assert_uint_le(job->references, MAILBOX_SHARES + 2);
        job_release(share.job);
    }
    if (taken == SHARES) {
        mailbox_close(mailbox);
        uv_close((uv_handle_t *)wake, NULL);
    }
}

START_TEST(shares_arrive_in_order_and_closing_frees_a_waiting_worker)
{
    uv_loop_t loop;
    uv_async_t wake;
    uv_thread_t thread;
    ck_assert(uv_loop_init(&loop) == 0 && uv_async_init(&loop, &wake, take) == 0);
    job = job_create(algo_find("sha256d"));
    mailbox = mailbox_create(&wake);
    thread_start(&thread, put_twice_as_many, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_thread_join(&thread);
    mailbox_destroy(mailbox);
    ck_assert_uint_eq(job->references, 1);
    job_release(job);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
}
END_TEST

SUITE("mailbox", shares_arrive_in_order_and_closing_frees_a_waiting_worker)
