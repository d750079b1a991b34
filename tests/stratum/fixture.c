#include "tests/stratum/fixture.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct fixture fixture;

static _Atomic int64_t skipped_nanoseconds;

// Stands in for the C library's, in libuv too.
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static __typeof__(clock_gettime) *_Atomic real;
    if (!real)
        real = dlsym(RTLD_NEXT, "clock_gettime");
    int status = real(clock_id, tp);
    if (clock_id == CLOCK_MONOTONIC || clock_id == CLOCK_MONOTONIC_COARSE) {
        int64_t nanoseconds = tp->tv_nsec + skipped_nanoseconds;
        *tp = (struct timespec){tp->tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    }
    return status;
}

void fixture_stand_still(double seconds)
{
    skipped_nanoseconds += (int64_t)(seconds * 1e9);
}

void fixture_run_for(double seconds)
{
    for (int steps = (int)(seconds * 10); steps > 0; steps--) {
        fixture_stand_still(0.1);
        uv_run(&fixture.loop, UV_RUN_NOWAIT);
    }
}

void fake_send(struct fake_pool *pool, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *quote = line; (quote = strchr(quote, '\''));)
        *quote = '"';
    line[size] = '\n';
    if (pool->miner)
        socket_write(pool->miner, line, size + 1);
}

void fake_send_job(struct fake_pool *pool)
{
    pool->jobs++;
    fake_send(pool, "{'method':'job','id':'%td.%u','input':'%064x','difficulty':0}", pool - fixture.pools,
              pool->jobs, pool->jobs);
}

void fake_hang_up(struct fake_pool *pool)
{
    socket_close(pool->miner);
    pool->miner = NULL;
    lines_free(&pool->lines);
}

static void on_line(void *context, const char *line, size_t size)
{
    struct fake_pool *pool = context;
    json_t *request = json_loadb(line, size, 0, NULL);
    const char *id = json_string_value(json_object_get(request, "id"));
    ck_assert_ptr_nonnull(id);
    if (strcmp(id, "login") == 0) {
        fake_send(pool, "{'method':'result','id':'login','code':0}");
        if (!pool->withholds_jobs)
            fake_send_job(pool);
    } else {
        ck_assert_msg(*id - '0' == pool - fixture.pools, "a share of job %s went to another pool", id);
        pool->shares++;
        if (pool->code)
            fake_send(pool, "{'method':'result','id':'%s','code':%d,'description':'%s'}", id, pool->code,
                      pool->description);
    }
    json_decref(request);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    struct fake_pool *pool = socket->data;
    if (size < 0)
        fake_hang_up(pool);
    else
        ck_assert(lines_feed(&pool->lines, buffer->base, (size_t)size, on_line, pool, &(struct error){0}));
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct fake_pool *pool = (struct fake_pool *)listener;
    fake_hang_up(pool);
    pool->connections++;
    uv_stream_t *socket = must(malloc(sizeof *pool->miner));
    uv_tcp_init(&fixture.loop, pool->miner = (uv_tcp_t *)socket);
    socket->data = pool;
    ck_assert(!status && !uv_accept(listener, socket) && !uv_tcp_nodelay(pool->miner, true) &&
              !uv_read_start(socket, socket_lend_buffer, on_read));
}

static void listen_as(struct fake_pool *pool)
{
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    uv_tcp_init(&fixture.loop, &pool->listener);
    ck_assert(!uv_tcp_bind(&pool->listener, (struct sockaddr *)&name, 0) &&
              !uv_listen((uv_stream_t *)&pool->listener, 8, on_connection) &&
              !uv_tcp_getsockname(&pool->listener, (struct sockaddr *)&name, &(int){sizeof name}));
    pool->address = (struct address){"127.0.0.1", ntohs(name.sin_port)};
    pool->code = 1;
    pool->description = "said";
}

static void on_pulse(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

void fixture_prepare(size_t pools)
{
    uv_loop_init(&fixture.loop);
    uv_timer_init(&fixture.loop, &fixture.pulse);
    uv_timer_start(&fixture.pulse, on_pulse, 10, 10);
    fixture.settings = (struct stratum_settings){.algo = algo_find("beamhash3"),
                                                 .connect_timeout = 100,
                                                 .job_timeout = 100,
                                                 .submit_timeout = 100,
                                                 .retry_primary = 100,
                                                 .pool_count = pools};
    for (size_t i = 0; i < COUNT_OF(fixture.pools); i++) {
        listen_as(&fixture.pools[i]);
        fixture.settings.pools[i] =
            (struct pool_settings){.address = fixture.pools[i].address, .user = "wallet"};
    }
}

static void on_notice(void *context, enum notice_level level, const char *text)
{
    (void)context;
    size_t used = strlen(fixture.notices);
    snprintf(fixture.notices + used, sizeof fixture.notices - used, "<%d>%s\n", level, text);
}

static void on_job(void *context, struct job *job)
{
    (void)context;
    job_release(fixture.job);
    fixture.job = job_retain(job);
    fixture.idlings += !job;
}

static void on_verdict(void *context, const struct verdict *verdict)
{
    (void)context;
    fixture.outcomes[verdict->outcome]++;
    snprintf(fixture.reason, sizeof fixture.reason, "%s", verdict->reason);
}

static void on_misconfigured(void *context, const char *text)
{
    (void)context;
    ck_abort_msg("misconfigured: %s", text);
}

void fixture_start(void)
{
    struct error error;
    struct failover_events events = {on_notice, on_job, on_verdict, on_misconfigured, NULL};
    fixture.failover = failover_start(&fixture.loop, &fixture.settings, &events, &error);
    ck_assert_msg(fixture.failover, "%s", error.text);
}

void fixture_finish(void)
{
    if (fixture.failover)
        failover_close(fixture.failover);
    uv_close((uv_handle_t *)&fixture.pulse, NULL);
    for (size_t i = 0; i < COUNT_OF(fixture.pools); i++) {
        fake_hang_up(&fixture.pools[i]);
        uv_close((uv_handle_t *)&fixture.pools[i].listener, NULL);
    }
    uv_run(&fixture.loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&fixture.loop), 0);
    job_release(fixture.job);
    fixture = (struct fixture){0};
    skipped_nanoseconds = 0; // Check times the test on this clock too
}

void submit_for(struct job *job, unsigned count)
{
    struct share share = {.job = job, .proof.puzzle = job->puzzle};
    while (count-- > 0)
        failover_submit(fixture.failover, &share);
}

bool is_mining(const char *job_id)
{
    return fixture.job && strcmp(fixture.job->id, job_id) == 0;
}
