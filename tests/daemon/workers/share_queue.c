// A full queue holds a worker back and loses nothing.
#include "daemon/workers/share_queue.h"
#include "daemon/system/thread.h"
#include "tests/suite.h"

enum { SHARES = 20 * SHARE_QUEUE_SIZE };

static struct job *job;
static struct share_queue *queue;
static unsigned taken;

static void put_twice_as_many(void *unused)
{
    (void)unused;
    for (unsigned i = 0; i < 2 * SHARES; i++)
        share_queue_put(queue, &(struct share){.job = job, .worker = i});
}

static void take(uv_async_t *wake)
{
    for (struct share share; taken < SHARES && share_queue_take(queue, &share); taken++) {
        ck_assert_uint_eq(share.worker, taken);
        ck_assert_uint_le(job->references, SHARE_QUEUE_SIZE + 2);
        job_release(share.job);
    }
    if (taken == SHARES) {
        share_queue_close(queue);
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
    queue = share_queue_create(&wake);
    thread_start(&thread, put_twice_as_many, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_thread_join(&thread);
    share_queue_destroy(queue);
    ck_assert_uint_eq(job->references, 1);
    job_release(job);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
}
END_TEST

SUITE("share_queue", shares_arrive_in_order_and_closing_frees_a_waiting_worker)
