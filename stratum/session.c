#include "stratum/session.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "stratum/secrets.h"

enum {
    REJECT_RUN_MAX = 10,
    UNANSWERED_RUN_MAX = 3,
    GUESS_SECONDS = 3,
    BURST_MAX = 1000, // jobs and faulty messages in one second
};

static double now_of(const struct session *session)
{
    return listening_clock_now(session->setup.clock);
}

static void notify(const struct session *session, enum notice_level level, const char *text, bool may_flood)
{
    session->setup.notice(session->setup.context, level, text, may_flood);
}

PRINTF_LIKE(3) static void end(struct session *session, enum ending ending, const char *format, ...)
{
    if (session->ending)
        return;
    session->ending = ending;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(session->reason.text, sizeof session->reason.text, format, arguments);
    va_end(arguments);
    pending_withdraw(&session->pending, NULL);
    session->setup.changed(session->setup.context);
}

struct verdict verdict_of(enum outcome outcome, const char *reason, const struct job *job, unsigned worker)
{
    return (struct verdict){.outcome = outcome,
                            .reason = reason,
                            .worker = worker,
                            .difficulty = job->difficulty,
                            .work = target_work(&job->target)};
}

static void settle(struct session *session, const struct pending_share *share, enum outcome outcome,
                   const char *reason)
{
    struct verdict verdict = verdict_of(outcome, reason, share->job, share->worker);
    verdict.round_trip = now_of(session) - share->sent_at;
    job_release(share->job);
    session->setup.verdict(session->setup.context, &verdict);
}

static void abandon_oldest_share(struct session *session, const char *reason)
{
    struct pending_share share;
    if (pending_take_share(&session->pending, NULL, session->pending.shares[0].request, &share))
        settle(session, &share, OUTCOME_UNANSWERED, reason);
}

static void advise_on_algorithm(const struct puzzle *puzzle, char *advice, size_t size)
{
    const struct algo *algo = puzzle->algo;
    if (algo->protocol == PROTOCOL_ETHEREUM) {
        const struct algo *other = algo_find(algo == algo_find("ethash") ? "etchash" : "ethash");
        snprintf(advice, size, "; it probably mines %s, not %s: try -a %s", other->title, algo->title,
                 other->name);
    } else if (algo->protocol == PROTOCOL_ZCASH) {
        snprintf(
            advice, size,
            "; it probably wants another personalisation than %s, or another algorithm: check --pers and "
            "--algo",
            puzzle->personal);
    } else {
        snprintf(advice, size, "; it probably mines another algorithm than %s: check --algo", algo->title);
    }
}

// The algorithm is in doubt only where the pool has never accepted a share, and its words fit a wrong hash.
static void end_for_rejects(struct session *session, const struct puzzle *puzzle, const char *said)
{
    char quote[256] = "", advice[256] = "";
    if (*said)
        snprintf(quote, sizeof quote, ", the last with \"%.200s\"", said);
    if (!session->accepted && !session->setup.has_accepted && session->wrong_hashes > REJECT_RUN_MAX / 2)
        advise_on_algorithm(puzzle, advice, sizeof advice);
    end(session, ENDING_REJECTS, "the pool refused %d shares in a row that passed adit's own check%s%s",
        REJECT_RUN_MAX, quote, advice);
}

static void take_answer(struct session *session, const struct event *event, const char *said)
{
    struct pending_share share;
    if (!pending_take_share(&session->pending, event->job_id, event->request, &share))
        return;
    session->unanswered_run = 0;
    enum outcome outcome = refusal_outcome(event->refusal);
    bool replaced = share.job != session->pending.current;
    if (event->refusal == REFUSAL_BARE && replaced && !*said) // all that eth-proxy says of a late share
        outcome = OUTCOME_STALE;

    // A new block makes a burst of late shares, which says nothing against the pool.
    bool excused = outcome == OUTCOME_STALE ? replaced : atomic_load(&share.job->withdrawn);
    if (outcome == OUTCOME_ACCEPTED) {
        session->accepted++;
        session->reject_run = session->wrong_hashes = 0;
        session->progress_at = now_of(session); // the job is still good, however old it is
    } else if (!excused) {
        session->wrong_hashes += event->refusal == REFUSAL_WRONG_HASH || event->refusal == REFUSAL_BARE;
        if (++session->reject_run == REJECT_RUN_MAX)
            end_for_rejects(session, &share.job->puzzle, said);
    }
    settle(session, &share, outcome, said);
}

// Another host needs the operator's consent: whoever can write to the connection could otherwise take the rig
// away.
static void take_redirect(struct session *session, const struct event *event)
{
    const struct dialect_state *state = session->state;
    struct address to = *event->address.host ? event->address : state->address;
    to.port = event->address.port ? event->address.port : state->address.port;
    bool follows = state->settings->allow_redirect || strcasecmp(to.host, state->pool->address.host) == 0;
    char text[ADDRESS_TEXT_SIZE], shown[ADDRESS_TEXT_SIZE], line[NOTICE_SIZE];
    secrets_hide(state->pool, address_format(text, &to), shown, sizeof shown);
    snprintf(line, sizeof line, "the pool asked for a reconnection to %s%s", shown,
             follows ? "" : "; staying, because another host needs --allow-redirect");
    if (follows) {
        session->redirect = to;
        session->redirect_wait = event->wait;
        end(session, ENDING_REDIRECTED, "%s", line);
    } else {
        notify(session, NOTICE_WARNING, line, true);
    }
}

// For --protocol-dump. `mark` is > for a line to the pool, and < for one from it.
static void dump_line(const struct session *session, char mark, const char *line, size_t size)
{
    if (!session->state->settings->protocol_dump)
        return;
    char *text = must(strndup(line, size)), shown[NOTICE_SIZE] = {mark, ' '};
    secrets_hide(session->state->pool, text, shown + 2, sizeof shown - 2);
    free(text);
    notify(session, NOTICE_INFO, shown, false);
}

static void send_message(struct session *session, const json_t *message)
{
    char *line = must(json_dumps(message, JSON_COMPACT));
    size_t size = strlen(line);
    dump_line(session, '>', line, size);
    line[size] = '\n';
    connection_send(session->connection, line, size + 1);
    free(line);
}

// The loop's clock stands still during a turn, so a flood is caught however long each message takes.
static void count_burst(struct session *session)
{
    uint64_t second = uv_now(session->setup.loop) / 1000;
    session->burst = second == session->burst_second ? session->burst + 1 : 1;
    session->burst_second = second;
    if (session->burst > BURST_MAX && !listening_clock_is_catching_up(session->setup.clock))
        end(session, ENDING_FAILED, "the pool floods the connection with jobs or faulty messages");
}

static void note_change(struct session *session, double now)
{
    if (session_job(session))
        session->jobless_at = 0;
    else if (session->logged_in_at && !session->jobless_at)
        session->jobless_at = now;
    session->setup.changed(session->setup.context);
}

static void end_for_refusal(struct session *session, enum ending ending, enum refusal refusal,
                            const char *said)
{
    session->refusal = refusal;
    end(session, ending, "%s%s", ending == ENDING_REFUSED ? "the login was refused: " : "", said);
}

// Every text of a pool passes through here, and loses the login's secrets.
static void on_event(void *context, const struct event *event)
{
    struct session *session = context;
    if (session->ending)
        return;
    double now = now_of(session);
    char said[sizeof session->reason.text] = "";
    if (event->text && *event->text)
        secrets_hide(session->state->pool, event->text, said, sizeof said);

    switch (event->kind) {
    case EVENT_SEND:
        send_message(session, event->message);
        break;
    case EVENT_RECOGNISED:
        session->recognised = true;
        session->progress_at = now;
        break;
    case EVENT_LOGGED_IN:
        session->recognised = true;
        session->logged_in_at = session->progress_at = now;
        note_change(session, now);
        break;
    case EVENT_ASKED_EXTRANONCE:
    case EVENT_GRANTED_EXTRANONCE:
        session->extranonce_in_doubt = event->kind == EVENT_ASKED_EXTRANONCE;
        break;
    case EVENT_JOB:
        secrets_hide(session->state->pool, event->job->id, event->job->shown_id, JOB_ID_SIZE);
        pending_add_job(&session->pending, event->job, event->clean);
        if (session->logged_in_at) // or jobs could keep a login waiting for ever
            session->progress_at = now;
        note_change(session, now);
        count_burst(session);
        break;
    case EVENT_CANCEL:
        pending_withdraw(&session->pending, event->job_id);
        note_change(session, now);
        break;
    case EVENT_ANSWER:
        take_answer(session, event, said);
        break;
    case EVENT_MESSAGE:
        notify(session, NOTICE_INFO, said, true);
        break;
    case EVENT_BLOCK:
        notify(session, NOTICE_INFO, said, false);
        break;
    case EVENT_WARNING:
        notify(session, NOTICE_WARNING, said, true);
        count_burst(session);
        break;
    case EVENT_REDIRECT:
        take_redirect(session, event);
        break;
    case EVENT_REFUSED:
        end_for_refusal(session, ENDING_REFUSED, event->refusal, said);
        break;
    case EVENT_BROKEN:
        end_for_refusal(session, ENDING_FAILED, event->refusal, said);
        break;
    case EVENT_LACKS_PERSONAL:
        end(session, ENDING_LACKS_PERSONAL, "%s", said);
        break;
    }
}

static void on_opened(void *context, const char *route)
{
    struct session *session = context;
    snprintf(session->route, sizeof session->route, "%s", route);
    session->opened_at = session->progress_at = now_of(session);
    session->state->dialect->open(session->state);
}

static void on_line(void *context, const char *line, size_t size)
{
    struct session *session = context;
    session->heard_at = now_of(session);
    dump_line(session, '<', line, size);
    if (!session->ending)
        dialect_receive(session->state, line, size);
}

static void on_failed(void *context, const char *reason)
{
    end(context, ENDING_LOST, "%s", reason);
}

struct session *session_open(const struct session_setup *setup)
{
    struct session *session = must(calloc(1, sizeof *session));
    session->setup = *setup;
    session->next_request = FIRST_SHARE_REQUEST;
    struct dialect_state *state = session->state = dialect_state_create(&setup->state);
    state->emit = on_event;
    state->context = session;
    session->connection = connection_open(&(struct connection_setup){
        .loop = setup->loop,
        .clock = setup->clock,
        .pool = state->pool,
        .address = &state->address,
        .tls = setup->tls,
        .timeout = state->settings->connect_timeout,
        .has_worked = setup->has_logged_in,
        .opened = on_opened,
        .line = on_line,
        .failed = on_failed,
        .context = session,
    });
    return session;
}

struct job *session_job(const struct session *session)
{
    return session->logged_in_at ? session->pending.current : NULL;
}

bool session_submit(struct session *session, const struct share *share)
{
    if (!pending_has_job(&session->pending, share->job))
        return false;
    if (pending_add_share(&session->pending, share, session->next_request, now_of(session))) {
        session->state->dialect->submit(session->state, share, session->next_request++);
    } else {
        struct verdict verdict =
            verdict_of(OUTCOME_DROPPED, "too many shares wait for an answer", share->job, share->worker);
        session->setup.verdict(session->setup.context, &verdict);
    }
    return true;
}

void session_refuse_job(struct session *session, const struct job *job, const char *reason)
{
    if (pending_has_job(&session->pending, job))
        end(session, ENDING_UNUSABLE, "its job cannot be mined here: %s", reason);
}

void session_report_rate(struct session *session, double hashes_a_second)
{
    if (session->state->dialect->report_rate)
        session->state->dialect->report_rate(session->state, hashes_a_second, now_of(session));
}

static void check_login(struct session *session, double now)
{
    double timeout = session->state->settings->connect_timeout;
    if (session->setup.guessing && !session->recognised)
        timeout = fmin(timeout, GUESS_SECONDS);
    if (now < session->progress_at + timeout)
        return;
    char advice[256] = "";
    if (session->heard_at && !session->recognised)
        snprintf(advice, sizeof advice, ", and what came was not %s: check the port and --algo",
                 session->state->dialect->name);
    else if (!session->heard_at && !session->setup.tls && !session->setup.has_logged_in)
        snprintf(advice, sizeof advice, "; if that goes on, " TLS_ON_ADVICE);
    end(session, ENDING_FAILED, "the login had no answer within %g s%s", timeout, advice);
}

// A pool that still talks may lose an answer now and then. One that has said nothing since is gone.
static void check_shares(struct session *session, double now)
{
    const struct pending *pending = &session->pending;
    double timeout = session->state->settings->submit_timeout;
    while (pending->share_count > 0 && now >= pending->shares[0].sent_at + timeout) {
        if (++session->unanswered_run >= UNANSWERED_RUN_MAX || session->heard_at < pending->shares[0].sent_at)
            end(session, ENDING_UNANSWERED, "shares had no answer within %g s", timeout);
        abandon_oldest_share(session, "the pool did not answer in time");
    }
}

static void check_jobs(struct session *session, double now)
{
    double timeout = session->state->settings->job_timeout;
    if (now >= session->progress_at + timeout)
        end(session, ENDING_FAILED, "no job that can be mined came for %g s%s", timeout,
            session->state->held ? ": the pool sent one, but no target for it" : "");
}

void session_tick(struct session *session, double now)
{
    connection_tick(session->connection, now);
    if (session->logged_in_at) {
        check_shares(session, now);
        check_jobs(session, now);
    } else if (session->opened_at) {
        check_login(session, now);
    }
}

void session_destroy(struct session *session)
{
    pending_withdraw(&session->pending, NULL);
    while (session->pending.share_count > 0)
        abandon_oldest_share(session, "the connection ended first");
    connection_destroy(session->connection);
    dialect_state_destroy(session->state);
    free(session);
}
