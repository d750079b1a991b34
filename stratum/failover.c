// Each pool has at most one session, and the most preferred one that has a job is mined. A session's
// callbacks only ask for a review, which runs from the timer, so no session is destroyed while it is on the
// call stack.
#include "stratum/failover.h"

#include <math.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "stratum/backoff.h"
#include "stratum/dialect_cache.h"
#include "stratum/pool_settings.h"

enum {
    GRACE_SECONDS = 5, // for the shares still being found when a better pool takes over
    NOTICE_BURST = 10,
    SECONDS_A_NOTICE = 10,
};

struct pool {
    struct failover *failover;
    struct pool_settings settings;
    SSL_CTX *tls;
    struct backoff backoff;
    const struct dialect *cached; // as the state folder has it; NULL for none
    struct session *session;
    bool announced;   // the session's login has been logged
    double retire_at; // 0 unless a better pool has taken over

    // Rate limit for a pool's messages: a burst of 10, then one every 10 s. Each message that is logged moves
    // this time on by 10 s, and one that would put it over 100 s ahead is left out.
    double notices_until;
    size_t notices_left_out;
};

struct failover {
    uv_timer_t timer;
    struct listening_clock clock;
    struct failover_events events;
    struct stratum_settings settings;
    struct pool *pools[POOLS_MAX];
    size_t cursor;           // the pool in use or being tried
    struct pool *last_mined; // NULL until the first job
    struct job *job;         // the last one given out
    uint64_t logins;
    bool ever_mined;
    struct hash256 rig_id;
};

PRINTF_LIKE(3) static void say(const struct pool *pool, enum notice_level level, const char *format, ...)
{
    const struct failover *failover = pool->failover;
    char address[ADDRESS_TEXT_SIZE], line[NOTICE_SIZE];
    int size = snprintf(line, sizeof line, "pool %s: ", address_format(address, &pool->settings.address));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size, format, arguments);
    va_end(arguments);
    failover->events.notice(failover->events.context, level, line);
}

static void on_notice(void *context, enum notice_level level, const char *text, bool may_flood)
{
    struct pool *pool = context;
    double now = clock_now(), until = fmax(pool->notices_until, now) + SECONDS_A_NOTICE;
    if (!may_flood) {
        say(pool, level, "%s", text);
    } else if (until > now + NOTICE_BURST * SECONDS_A_NOTICE) {
        pool->notices_left_out++;
    } else {
        if (pool->notices_left_out)
            say(pool, level, "%s (and %zu more messages, left out)", text, pool->notices_left_out);
        else
            say(pool, level, "%s", text);
        pool->notices_until = until;
        pool->notices_left_out = 0;
    }
}

static void on_verdict(void *context, const struct verdict *verdict)
{
    const struct failover_events *events = &((struct pool *)context)->failover->events;
    events->verdict(events->context, verdict);
}

static void review(uv_timer_t *timer);

static void review_soon(struct failover *failover)
{
    uv_timer_start(&failover->timer, review, 0, LISTENING_CLOCK_TICK_MS);
}

static void on_changed(void *context)
{
    review_soon(((struct pool *)context)->failover);
}

static void open_session(struct pool *pool)
{
    struct failover *failover = pool->failover;
    struct session_setup setup = {
        .loop = failover->timer.loop,
        .clock = &failover->clock,
        .tls = pool->tls,
        .state = {.settings = &failover->settings, .pool = &pool->settings, .rig_id = failover->rig_id},
        .changed = on_changed,
        .notice = on_notice,
        .verdict = on_verdict,
        .context = pool,
    };
    backoff_plan(&pool->backoff, &setup);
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

// Whether no pool can ever work. Once any has given work, in this run or an earlier one, the settings are
// known to be sound, and a pool's lapse must not stop the rig.
static bool is_misconfigured(const struct failover *failover)
{
    for (size_t i = 0; i < failover->settings.pool_count; i++)
        if (!failover->pools[i]->backoff.lacks_personal || failover->pools[i]->cached)
            return false;
    return !failover->ever_mined;
}

static void record_failure(struct pool *pool, double now)
{
    const struct failover *failover = pool->failover;
    char line[NOTICE_SIZE];
    double jitter = (double)randombytes_random() / UINT32_MAX;
    enum notice_level level = backoff_record(&pool->backoff, pool->session, now, jitter, line);
    if (is_misconfigured(failover))
        failover->events.misconfigured(failover->events.context, pool->session->reason.text);
    else
        say(pool, level, "%s", line);
}

// Checks the session's deadlines, notes its progress, and closes it once it has ended or been retired.
static void review_session(struct pool *pool, double now)
{
    struct failover *failover = pool->failover;
    struct session *session = pool->session;
    const struct dialect *dialect = session->state->dialect;
    session_tick(session, now);
    if (session->logged_in_at && !pool->announced) {
        pool->announced = true;
        failover->logins++;
        say(pool, NOTICE_INFO, "logged in (%s, %s)", session->route, dialect->name);
    }
    if (session_job(session) && pool->cached != dialect) {
        pool->cached = dialect;
        dialect_cache_save(failover->timer.loop, &failover->settings, &pool->settings, dialect);
    }
    if (!session->ending && !(pool->retire_at && now >= pool->retire_at && !session->pending.share_count))
        return;
    if (session->ending && !pool->retire_at)
        record_failure(pool, now);
    else
        backoff_retire(&pool->backoff, session, now);
    close_session(pool);
}

// Logged in, yet without a job for so long that the pools after it should be tried.
static bool is_stalled(const struct pool *pool, double now)
{
    const struct session *session = pool->session;
    return session && session->jobless_at &&
           now >= session->jobless_at + pool->failover->settings.connect_timeout;
}

// The search goes round the list and not back to its head, so that pools which hang cannot keep those after
// them from being tried.
static void seek_work(struct failover *failover, double now)
{
    size_t count = failover->settings.pool_count;
    for (size_t i = 0; i < count; i++)
        failover->pools[i]->retire_at = 0;
    for (size_t step = 0; step < count; step++) {
        size_t index = (failover->cursor + step) % count;
        struct pool *pool = failover->pools[index];
        if (pool->session ? !is_stalled(pool, now) : now >= pool->backoff.retry_at) {
            failover->cursor = index;
            if (!pool->session)
                open_session(pool);
            return;
        }
    }
}

static void mine_on(struct failover *failover, size_t index, double now)
{
    struct pool *chosen = failover->pools[index];
    if (chosen != failover->last_mined && (failover->ever_mined || index > 0))
        say(chosen, index > 0 ? NOTICE_WARNING : NOTICE_INFO,
            "mining moves to this pool, number %zu of %zu%s", index + 1, failover->settings.pool_count,
            index > 0 ? ", until a preferred one works" : "");
    failover->cursor = index;
    failover->last_mined = chosen;
    failover->ever_mined = true;
    for (size_t i = 0; i < failover->settings.pool_count; i++) {
        struct pool *pool = failover->pools[i];
        if (i < index && !pool->session && now >= pool->backoff.probe_at)
            open_session(pool);
        if (i <= index)
            pool->retire_at = 0;
        else if (pool->session && !pool->retire_at)
            pool->retire_at = now + GRACE_SECONDS;
    }
}

static void review(uv_timer_t *timer)
{
    struct failover *failover = timer->data;
    size_t count = failover->settings.pool_count, best = 0;
    double now = listening_clock_now(&failover->clock);
    for (size_t i = 0; i < count; i++)
        if (failover->pools[i]->session)
            review_session(failover->pools[i], now);
    while (best < count && !(failover->pools[best]->session && session_job(failover->pools[best]->session)))
        best++;
    struct job *job = best < count ? session_job(failover->pools[best]->session) : NULL;
    struct job *before = failover->job;
    failover->job = job_retain(job);
    if (job)
        mine_on(failover, best, now);
    else
        seek_work(failover, now);
    if (job != before)
        failover->events.job(failover->events.context, job);
    job_release(before);
}

static void pool_destroy(struct pool *pool)
{
    if (!pool)
        return;
    close_session(pool);
    if (pool->failover->last_mined == pool)
        pool->failover->last_mined = NULL;
    SSL_CTX_free(pool->tls);
    free(pool);
}

// Returns a new reference, or NULL where no pool of the list names this CA file.
static SSL_CTX *share_tls_context(struct pool *const pools[POOLS_MAX], const char *ca_file)
{
    for (size_t i = 0; i < POOLS_MAX && pools[i]; i++)
        if (pools[i]->tls && strcmp(pools[i]->settings.tls.ca_file, ca_file) == 0) {
            SSL_CTX_up_ref(pools[i]->tls);
            return pools[i]->tls;
        }
    return NULL;
}

// A CA file that is a pipe, such as /dev/stdin, can be read only once, so all pools that name it share one
// context, across reloads too. A reload opens no new pipe, since that could block the loop for ever.
static SSL_CTX *tls_context_for(const struct failover *failover, struct pool *const created[POOLS_MAX],
                                const struct tls_settings *tls, struct error *error)
{
    struct stat file;
    if (stat(tls->ca_file, &file) != 0 || !S_ISFIFO(file.st_mode))
        return tls_context_create(tls, error);
    SSL_CTX *context = share_tls_context(created, tls->ca_file);
    if (context || (context = share_tls_context(failover->pools, tls->ca_file)))
        return context;
    if (!failover->pools[0])
        return tls_context_create(tls, error);
    fail(error, "--tls-ca %.500s is a pipe, which adit reads only at its start; give a file", tls->ca_file);
    return NULL;
}

// `created` has the pools of these settings that come before `index`.
static struct pool *pool_create(struct failover *failover, const struct stratum_settings *settings,
                                struct pool *const created[POOLS_MAX], size_t index, struct error *error)
{
    const struct pool_settings *own = &settings->pools[index];
    SSL_CTX *tls = NULL;
    if (own->tls.enabled && !(tls = tls_context_for(failover, created, &own->tls, error)))
        return NULL;
    struct pool *pool = must(malloc(sizeof *pool));
    *pool = (struct pool){.failover = failover, .settings = *own, .tls = tls};
    pool->backoff.dialect = pool->backoff.proven = pool->cached = dialect_cache_load(settings, own);
    return pool;
}

// Where a pool with the same settings is in use, returns that one in place of `fresh`, so that its connection
// stays. It takes over the new TLS context, since the CA file may have changed.
static struct pool *keep_unchanged(struct failover *failover, struct pool *fresh)
{
    for (size_t i = 0; i < failover->settings.pool_count; i++) {
        struct pool *old = failover->pools[i];
        if (old && pool_settings_equal(&old->settings, &fresh->settings)) {
            failover->pools[i] = NULL;
            SSL_CTX_free(old->tls);
            old->tls = fresh->tls;
            free(fresh);
            return old;
        }
    }
    return fresh;
}

bool failover_reconfigure(struct failover *failover, const struct stratum_settings *settings,
                          struct error *error)
{
    if (!settings->pool_count)
        return fail(error, "no pool is given");
    if (!dialect_next(settings->algo, &settings->pools[0], NULL))
        return fail(error, "%s has no pools", settings->algo->title);
    struct pool *pools[POOLS_MAX] = {0}, *old[POOLS_MAX];
    for (size_t i = 0; i < settings->pool_count; i++)
        if (!(pools[i] = pool_create(failover, settings, pools, i, error))) {
            while (i-- > 0)
                pool_destroy(pools[i]);
            return false;
        }
    bool same_work = settings->algo == failover->settings.algo &&
                     settings->follows_height == failover->settings.follows_height &&
                     strcmp(settings->personal, failover->settings.personal) == 0;
    for (size_t i = 0; i < settings->pool_count && same_work; i++)
        pools[i] = keep_unchanged(failover, pools[i]);

    memcpy(old, failover->pools, sizeof old);
    memcpy(failover->pools, pools, sizeof pools);
    failover->settings = *settings;
    failover->cursor = 0;
    for (size_t i = 0; i < POOLS_MAX; i++)
        pool_destroy(old[i]);
    review_soon(failover);
    return true;
}

struct failover *failover_start(uv_loop_t *loop, const struct stratum_settings *settings,
                                const struct failover_events *events, struct error *error)
{
    struct failover *failover = must(calloc(1, sizeof *failover));
    failover->events = *events;
    randombytes_buf(&failover->rig_id, sizeof failover->rig_id);
    uv_timer_init(loop, &failover->timer);
    failover->timer.data = failover;
    if (failover_reconfigure(failover, settings, error))
        return failover;
    failover_close(failover);
    return NULL;
}

void failover_submit(struct failover *failover, const struct share *share)
{
    for (size_t i = 0; i < failover->settings.pool_count; i++)
        if (failover->pools[i]->session && session_submit(failover->pools[i]->session, share))
            return;
    struct verdict verdict = verdict_of(OUTCOME_STALE, "its job was withdrawn", share->job, share->worker);
    failover->events.verdict(failover->events.context, &verdict);
}

void failover_refuse_job(struct failover *failover, const struct job *job, const char *reason)
{
    for (size_t i = 0; i < failover->settings.pool_count; i++)
        if (failover->pools[i]->session)
            session_refuse_job(failover->pools[i]->session, job, reason);
}

void failover_report_rate(struct failover *failover, double hashes_a_second)
{
    struct session *session = failover->pools[failover->cursor]->session;
    if (session)
        session_report_rate(session, hashes_a_second);
}

struct failover_state failover_state(const struct failover *failover)
{
    struct failover_state state = {
        .pool = failover->cursor, .mining = failover->job, .logins = failover->logins};
    for (size_t i = 0; i < failover->settings.pool_count; i++)
        if (failover->pools[i]->session)
            state.pending += (unsigned)failover->pools[i]->session->pending.share_count;
    return state;
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

void failover_close(struct failover *failover)
{
    for (size_t i = 0; i < failover->settings.pool_count; i++)
        close_session(failover->pools[i]); // first, since a verdict's handler may ask for the state
    for (size_t i = 0; i < failover->settings.pool_count; i++)
        pool_destroy(failover->pools[i]);
    job_release(failover->job);
    uv_close((uv_handle_t *)&failover->timer, on_closed);
}
