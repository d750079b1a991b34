#include "stratum/demo/pool.h"

#include <sodium.h>
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/dataset.h"
#include "stratum/demo/wire.h"
#include "stratum/transport/lines.h"
#include "stratum/transport/socket.h"

enum { JOB_MS = 30000, JOBS_KEPT = 16 };

// It serves one miner at a time.
struct demo_pool {
    uv_tcp_t listener;
    uv_timer_t timer;
    const struct algo *algo;
    const struct wire *wire;
    double work;
    struct dataset *dataset;

    uv_tcp_t *miner;
    struct lines lines;
    struct kept_job {
        struct job *job;
        json_t *seen; // its keys are the hashes of the shares so far
    } jobs[JOBS_KEPT];
    unsigned jobs_made;
};

// Takes over the list.
static void send_all(struct demo_pool *pool, json_t *messages)
{
    for (size_t i = 0; i < json_array_size(messages); i++) {
        char *line = must(json_dumps(json_array_get(messages, i), JSON_COMPACT));
        size_t size = strlen(line);
        line[size] = '\n';
        socket_write(pool->miner, line, size + 1);
        free(line);
    }
    json_decref(messages);
}

static void forget_job(struct kept_job *kept)
{
    job_release(kept->job);
    json_decref(kept->seen);
}

static void send_job(uv_timer_t *timer)
{
    struct demo_pool *pool = timer->data;
    struct job *job = job_create(pool->algo);
    snprintf(job->id, sizeof job->id, "%u", ++pool->jobs_made);
    randombytes_buf(job->puzzle.header, job->puzzle.header_size);
    job->target = target_from_work(pool->work);
    struct kept_job *kept = &pool->jobs[pool->jobs_made % JOBS_KEPT];
    forget_job(kept);
    *kept = (struct kept_job){job, must(json_object())};
    send_all(pool, pool->wire->announce(job));
}

static bool check_share(struct demo_pool *pool, const json_t *request, struct error *error)
{
    const char *id = pool->wire->job_id(request);
    const struct kept_job *kept = &pool->jobs[id ? strtoul(id, NULL, 10) % JOBS_KEPT : 0];
    if (!id || !kept->job || strcmp(kept->job->id, id) != 0)
        return fail(error, "job not found");
    struct proof proof = {.puzzle = kept->job->puzzle};
    proof.puzzle.dataset = pool->dataset;
    if (!pool->wire->read_share(request, kept->job, &proof))
        return fail(error, "malformed share");
    struct hash256 hash;
    enum flaw flaw = pool->algo->verify(&proof, &hash);
    if (flaw)
        return fail(error, "invalid solution, %s", flaw_text(flaw));
    if (!target_is_met(&hash, &kept->job->target))
        return fail(error, "low difficulty share");
    char key[HEX_SIZE(sizeof hash.bytes)];
    if (json_object_get(kept->seen, hex_encode(key, hash.bytes, sizeof hash.bytes)))
        return fail(error, "duplicate share");
    json_object_set_new(kept->seen, key, json_true());
    return true;
}

static void answer_share(struct demo_pool *pool, const json_t *request)
{
    struct error error;
    const char *refusal = check_share(pool, request, &error) ? NULL : error.text;
    send_all(pool, json_pack("[o]", pool->wire->answer(request, refusal)));
}

static void on_line(void *context, const char *line, size_t size)
{
    struct demo_pool *pool = context;
    json_t *request = json_loadb(line, size, 0, NULL);
    const char *method = json_string_value(json_object_get(request, "method"));
    bool logged_in = false;
    if (method && strcmp(method, pool->wire->submit_method) == 0)
        answer_share(pool, request);
    else if (method)
        send_all(pool, pool->wire->greet(request, &logged_in));
    if (logged_in)
        uv_timer_start(&pool->timer, send_job, 0, JOB_MS);
    json_decref(request);
}

static void drop_miner(struct demo_pool *pool)
{
    uv_timer_stop(&pool->timer);
    socket_close(pool->miner);
    pool->miner = NULL;
    lines_free(&pool->lines);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    struct demo_pool *pool = socket->data;
    struct error error;
    if (size < 0 || !lines_feed(&pool->lines, buffer->base, (size_t)size, on_line, pool, &error))
        drop_miner(pool);
}

static void on_connection(uv_stream_t *listener, int status)
{
    struct demo_pool *pool = listener->data;
    if (status < 0)
        return;
    drop_miner(pool);
    pool->miner = must(malloc(sizeof *pool->miner));
    uv_tcp_init(listener->loop, pool->miner);
    pool->miner->data = pool;
    uv_accept(listener, (uv_stream_t *)pool->miner);
    uv_tcp_nodelay(pool->miner, true);
    uv_read_start((uv_stream_t *)pool->miner, socket_lend_buffer, on_read);
}

static bool listen_on_loopback(struct demo_pool *pool, struct address *address, struct error *error)
{
    *address = (struct address){.host = "127.0.0.1"};
    struct sockaddr_in name;
    int size = sizeof name, status;
    uv_ip4_addr(address->host, 0, &name);
    if ((status = uv_tcp_bind(&pool->listener, (struct sockaddr *)&name, 0)) < 0 ||
        (status = uv_listen((uv_stream_t *)&pool->listener, 1, on_connection)) < 0 ||
        (status = uv_tcp_getsockname(&pool->listener, (struct sockaddr *)&name, &size)) < 0)
        return fail(error, "the demo's pool cannot listen on %s: %s", address->host, uv_strerror(status));
    address->port = ntohs(name.sin_port);
    return true;
}

struct demo_pool *demo_pool_start(uv_loop_t *loop, const struct algo *algo, double work,
                                  struct stratum_settings *settings, struct error *error)
{
    if (!wire_of(algo)) {
        fail(error, "%s has no pools, so it has no demo", algo->title);
        return NULL;
    }
    struct demo_pool *pool = must(malloc(sizeof *pool));
    *pool = (struct demo_pool){.algo = algo, .wire = wire_of(algo), .work = work};
    uv_tcp_init(loop, &pool->listener);
    uv_timer_init(loop, &pool->timer);
    pool->listener.data = pool->timer.data = pool;

    settings->algo = algo;
    settings->follows_height = false;
    settings->personal[0] = '\0';
    settings->state_dir[0] = '\0';
    settings->pool_count = 1;
    settings->pools[0] = (struct pool_settings){.user = "demo", .ethereum_dialect = ETHEREUM_NICEHASH};
    if (listen_on_loopback(pool, &settings->pools[0].address, error) &&
        (!algo->dataset || (pool->dataset = dataset_build(algo, 0, NULL, NULL, error))))
        return pool;
    demo_pool_close(pool);
    return NULL;
}

static void on_timer_closed(uv_handle_t *timer)
{
    struct demo_pool *pool = timer->data;
    for (size_t i = 0; i < JOBS_KEPT; i++)
        forget_job(&pool->jobs[i]);
    dataset_free(pool->dataset);
    free(pool);
}

static void on_listener_closed(uv_handle_t *listener)
{
    uv_close((uv_handle_t *)&((struct demo_pool *)listener->data)->timer, on_timer_closed);
}

void demo_pool_close(struct demo_pool *pool)
{
    drop_miner(pool);
    uv_close((uv_handle_t *)&pool->listener, on_listener_closed);
}
