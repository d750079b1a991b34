// Failover. Each pool has at most one session, and the most preferred one that has a job is mined. Sessions
// only ask for a review, which runs from the timer: so none is ever destroyed while it is on the stack.
#include "stratum/failover.h"

#include <math.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#include "stratum/backoff.h"
#include "stratum/pool_settings.h"

enum {
    REVIEW_MS = 100,
    GRACE_SECONDS = 5, // for the shares still being found when a better pool takes over
    NOTICE_BURST = 10,
    SECONDS_A_NOTICE = 10,
};

struct pool {
    struct client *client;
    struct pool_settings settings;
    SSL_CTX *tls;
    struct standing standing;
    struct session *session;
    bool announced;   // the session's login
    double retire_at; // 0 unless a better pool has taken over

    double notices_paid_at; // each notice moves this on; those that would put it too far ahead are left out
    uint64_t notices_left_out;
};

struct client {
    uv_timer_t timer;
    struct client_events events;
    bool closed;
    struct stratum_settings settings;
    struct pool *pools[POOLS_MAX];
    size_t cursor;           // the pool in use or being tried
    struct pool *last_mined; // NULL until the first job
    struct job *job;         // the last one given out
    uint64_t logins;
    bool ever_mined;
    struct hash256 rig_id;
};

static void say(const struct pool *pool, enum notice_level level, const char *text)
{
    const struct client *client = pool->client;
    char address[ADDRESS_TEXT_SIZE], line[ADDRESS_TEXT_SIZE + sizeof(struct error) + 8];
    snprintf(line, sizeof line, "pool %s: %s", address_format(address, &pool->settings.address), text);
    if (!client->closed)
        client->events.notice(client->events.context, level, line);
}

static void on_notice(void *context, enum notice_level level, const char *text)
{
    struct pool *pool = context;
    double now = clock_now(), paid_at = fmax(pool->notices_paid_at, now) + SECONDS_A_NOTICE;
    if (paid_at > now + NOTICE_BURST * SECONDS_A_NOTICE) {
        pool->notices_left_out++;
        return;
    }
    pool->notices_paid_at = paid_at;
    struct error line;
    if (pool->notices_left_out) {
        fail(&line, "%s (and %zu more messages, left out)", text, (size_t)pool->notices_left_out);
        text = line.text;
        pool->notices_left_out = 0;
    }
    say(pool, level, text);
}

static void give_verdict(const struct client *client, const struct verdict *verdict)
{
    if (!client->closed)
        client->events.verdict(client->events.context, verdict);
}

static void on_verdict(void *context, const struct verdict *verdict)
{
    give_verdict(((struct pool *)context)->client, verdict);
}

static void review(uv_timer_t *timer);

static void review_soon(struct client *client)
{
    if (!client->closed)
        uv_timer_start(&client->timer, review, 0, REVIEW_MS);
}

static void on_changed(void *context)
{
    review_soon(((struct pool *)context)->client);
}

static void open_session(struct pool *pool)
{
    struct client *client = pool->client;
    struct session_setup setup = {
        .loop = client->timer.loop,
        .tls = pool->tls,
        .talk = {.settings = &client->settings, .pool = &pool->settings, .rig_id = client->rig_id},
        .changed = on_changed,
        .notice = on_notice,
        .verdict = on_verdict,
        .context = pool,
    };
    standing_plan(&pool->standing, &setup);
    pool->session = session_open(&setup);
}

static void close_session(struct pool *pool)
{
    struct session *session = pool->session;
    pool->session = NULL;
    pool->announced = false;
    pool->retire_at = 0;
    if (session)
        session_destroy(session);
}

// Once any pool has given work, the settings are known to be sound, and a pool's lapse must not stop the rig.
static bool is_misconfigured(const struct client *client)
{
    for (size_t i = 0; i < client->settings.pool_count; i++)
        if (!client->pools[i]->standing.lacks_personal)
            return false;
    return !client->ever_mined;
}

static void tend(struct pool *pool, double now)
{
    struct client *client = pool->client;
    struct session *session = pool->session;
    struct error news;
    session_tick(session, now);
    if (session->logged_in_at && !pool->announced) {
        pool->announced = true;
        client->logins++;
        fail(&news, "logged in (%s, %s)", session->route, session->talk->dialect->name);
        say(pool, NOTICE_INFO, news.text);
    }
    if (!session->ending && !(pool->retire_at && now >= pool->retire_at && !session->ledger.pending_count))
        return;
    if (session->ending && !pool->retire_at) {
        double luck = (double)randombytes_random() / UINT32_MAX;
        enum notice_level level = standing_record(&pool->standing, session, now, luck, &news);
        if (!is_misconfigured(client))
            say(pool, level, news.text);
        else if (!client->closed)
            client->events.misconfigured(client->events.context, session->reason.text);
    } else {
        standing_retire(&pool->standing, session, now);
    }
    close_session(pool);
}

// Logged in, yet without a job for so long that the pools after it should be tried.
static bool is_stalled(const struct pool *pool, double now)
{
    const struct session *session = pool->session;
    return session && session->jobless_at &&
           now >= session->jobless_at + pool->client->settings.connect_timeout;
}

// Going round the list, and not back to its head, keeps pools that hang from starving those after them.
static void seek_work(struct client *client, double now)
{
    size_t count = client->settings.pool_count;
    for (size_t i = 0; i < count; i++)
        client->pools[i]->retire_at = 0;
    for (size_t step = 0; step < count; step++) {
        size_t index = (client->cursor + step) % count;
        struct pool *pool = client->pools[index];
        if (pool->session ? !is_stalled(pool, now) : now >= pool->standing.retry_at) {
            client->cursor = index;
            if (!pool->session)
                open_session(pool);
            return;
        }
    }
}

static void mine_on(struct client *client, size_t index, double now)
{
    struct pool *chosen = client->pools[index];
    if (chosen != client->last_mined && (client->ever_mined || index > 0)) {
        struct error news;
        fail(&news, "mining moves to this pool, number %zu of %zu%s", index + 1, client->settings.pool_count,
             index > 0 ? ", until a preferred one works" : "");
        say(chosen, index > 0 ? NOTICE_WARNING : NOTICE_INFO, news.text);
    }
    client->cursor = index;
    client->last_mined = chosen;
    client->ever_mined = true;
    for (size_t i = 0; i < client->settings.pool_count; i++) {
        struct pool *pool = client->pools[i];
        if (i < index && !pool->session && now >= pool->standing.probe_at)
            open_session(pool);
        if (i <= index)
            pool->retire_at = 0;
        else if (pool->session && !pool->retire_at)
            pool->retire_at = now + GRACE_SECONDS;
    }
}

static void review(uv_timer_t *timer)
{
    struct client *client = timer->data;
    size_t count = client->settings.pool_count, best = 0;
    double now = clock_now();
    for (size_t i = 0; i < count; i++)
        if (client->pools[i]->session)
            tend(client->pools[i], now);
    while (best < count && !(client->pools[best]->session && session_job(client->pools[best]->session)))
        best++;
    struct job *job = best < count ? session_job(client->pools[best]->session) : NULL;
    struct job *before = client->job;
    client->job = job_retain(job);
    if (job)
        mine_on(client, best, now);
    else
        seek_work(client, now);
    if (job != before && !client->closed)
        client->events.job(client->events.context, job);
    job_release(before);
}

static void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    close_session(pool);
    if (pool->client->last_mined == pool)
        pool->client->last_mined = NULL;
    SSL_CTX_free(pool->tls);
    free(pool);
}

static struct pool *pool_create(struct client *client, const struct pool_settings *settings,
                                struct error *error)
{
    SSL_CTX *tls = NULL;
    if (!pool_settings_check(settings, error) ||
        (settings->tls.enabled && !(tls = tls_context_create(&settings->tls, error))))
        return NULL;
    struct pool *pool = must(malloc(sizeof *pool));
    *pool = (struct pool){.client = client, .settings = *settings, .tls = tls};
    return pool;
}

// Puts a pool with these very settings, if there is one, in the place of `fresh`, whose roots it takes over.
static struct pool *keep_unchanged(struct client *client, struct pool *fresh)
{
    for (size_t i = 0; i < client->settings.pool_count; i++) {
        struct pool *old = client->pools[i];
        if (old && pool_settings_equal(&old->settings, &fresh->settings)) {
            client->pools[i] = NULL;
            SSL_CTX_free(old->tls);
            old->tls = fresh->tls;
            free(fresh);
            return old;
        }
    }
    return fresh;
}

bool client_reconfigure(struct client *client, const struct stratum_settings *settings, struct error *error)
{
    if (!settings->pool_count)
        return fail(error, "no pool is given");
    if (!dialect_next(settings->algo, &settings->pools[0], NULL))
        return fail(error, "%s has no pools", settings->algo->title);
    struct pool *pools[POOLS_MAX] = {0}, *old[POOLS_MAX];
    for (size_t i = 0; i < settings->pool_count; i++)
        if (!(pools[i] = pool_create(client, &settings->pools[i], error))) {
            while (i-- > 0)
                pool_destroy(pools[i]);
            return false;
        }
    bool same_work = settings->algo == client->settings.algo &&
                     settings->follows_height == client->settings.follows_height &&
                     strcmp(settings->personal, client->settings.personal) == 0;
    for (size_t i = 0; i < settings->pool_count && same_work; i++)
        pools[i] = keep_unchanged(client, pools[i]);

    memcpy(old, client->pools, sizeof old);
    memcpy(client->pools, pools, sizeof pools);
    client->settings = *settings;
    client->cursor = 0;
    for (size_t i = 0; i < POOLS_MAX; i++)
        pool_destroy(old[i]);
    review_soon(client);
    return true;
}

struct client *client_start(uv_loop_t *loop, const struct stratum_settings *settings,
                            const struct client_events *events, struct error *error)
{
    struct client *client = must(calloc(1, sizeof *client));
    client->events = *events;
    randombytes_buf(&client->rig_id, sizeof client->rig_id);
    uv_timer_init(loop, &client->timer);
    client->timer.data = client;
    if (client_reconfigure(client, settings, error))
        return client;
    client_close(client);
    return NULL;
}

void client_submit(struct client *client, const struct share *share)
{
    for (size_t i = 0; i < client->settings.pool_count; i++)
        if (client->pools[i]->session && session_submit(client->pools[i]->session, share))
            return;
    struct verdict verdict = verdict_of(OUTCOME_STALE, "its job was withdrawn", share->job, share->worker);
    give_verdict(client, &verdict);
}

void client_report_rate(struct client *client, double hashes_a_second)
{
    struct session *session = client->pools[client->cursor]->session;
    if (session)
        session_report_rate(session, hashes_a_second);
}

struct client_state client_state(const struct client *client)
{
    struct client_state state = {.pool = client->cursor, .mining = client->job, .logins = client->logins};
    for (size_t i = 0; i < client->settings.pool_count; i++)
        if (client->pools[i]->session)
            state.pending += (unsigned)client->pools[i]->session->ledger.pending_count;
    return state;
}

static void on_closed(uv_handle_t *timer)
{
    struct client *client = timer->data;
    for (size_t i = 0; i < client->settings.pool_count; i++)
        pool_destroy(client->pools[i]);
    job_release(client->job);
    free(client);
}

void client_close(struct client *client)
{
    client->closed = true;
    uv_close((uv_handle_t *)&client->timer, on_closed);
}
