#include "stratum/backoff.h"

#include <math.h>
#include <string.h>

enum {
    WAIT_SECONDS_MAX = 60,
    REFUSED_WAIT_SECONDS_MIN = 15, // Miningcore bans an address that tries again at once
    GOOD_SERVICE_SECONDS = 60,
    SUMMARY_SECONDS = 300,
    PROBE_DOUBLINGS_MAX = 5,
    REDIRECTS_MAX = 3,
    FAILURES_TO_FORGET_DIALECT = 5,
    HANGUP_SECONDS = 2,
    HANGUPS_TO_DROP_EXTENSION = 2,
};

void backoff_plan(struct backoff *backoff, struct session_setup *setup)
{
    struct dialect_state *state = &setup->state;
    const struct algo *algo = state->settings->algo;
    state->dialect = backoff->dialect ? backoff->dialect : dialect_next(algo, state->pool, NULL);
    setup->guessing = !backoff->dialect_known && dialect_next(algo, state->pool, state->dialect);
    state->address = *backoff->redirect.host ? backoff->redirect : state->pool->address;
    backoff->redirect = (struct address){0};
    state->asks_extranonce =
        !state->pool->no_extranonce_subscribe && backoff->extranonce_hangups < HANGUPS_TO_DROP_EXTENSION;
}

// Returns whether there is another dialect to try at once.
static bool learn_dialect(struct backoff *backoff, const struct session *session, struct error *reason)
{
    const struct dialect_state *state = session->state;
    if (session->setup.guessing && session->opened_at && !session->recognised) {
        fail(&backoff->wrong_guess, "as %s: %.300s", state->dialect->name, reason->text);
        backoff->dialect = dialect_next(state->settings->algo, state->pool, state->dialect);
        return true;
    }
    if (session->recognised) {
        backoff->dialect = state->dialect;
        backoff->dialect_known = true;
    } else if (session->opened_at &&
               (!backoff->dialect_known || backoff->failures >= FAILURES_TO_FORGET_DIALECT)) {
        if (*backoff->wrong_guess.text)
            fail(reason, "%s; as %s: %s", backoff->wrong_guess.text, state->dialect->name, reason->text);
        backoff->dialect = NULL;
        backoff->dialect_known = false;
    } else {
        return false;
    }
    backoff->wrong_guess = (struct error){0};
    return false;
}

// Where the pool hangs up straight after the extension, it is left out. Where that does not help, it comes
// back.
static void learn_extension(struct backoff *backoff, const struct session *session, double now,
                            struct error *reason)
{
    bool hung_up = session->ending == ENDING_LOST && session->logged_in_at && !session->accepted &&
                   now < session->logged_in_at + HANGUP_SECONDS;
    if (hung_up && session->extranonce_in_doubt) {
        if (++backoff->extranonce_hangups == HANGUPS_TO_DROP_EXTENSION)
            fail(reason, "%s, perhaps because of mining.extranonce.subscribe, which the next try leaves out",
                 reason->text);
    } else if (hung_up || session->state->asks_extranonce) {
        backoff->extranonce_hangups = 0;
    }
}

static void forgive(struct backoff *backoff, const struct session *session, double now)
{
    bool lasted = session->logged_in_at && now >= session->logged_in_at + GOOD_SERVICE_SECONDS;
    if (session->accepted)
        backoff->reject_runs = backoff->wasteful_endings = 0;
    if (session->accepted || (lasted && !backoff->wasteful_endings))
        backoff->failures = backoff->redirects = 0;
}

static double back_off(const struct backoff *backoff, enum ending ending, double jitter)
{
    double longest = fmin(exp2(backoff->failures), WAIT_SECONDS_MAX);
    if (ending == ENDING_REFUSED)
        longest = fmax(longest, 2 * REFUSED_WAIT_SECONDS_MIN);
    return longest * (1 + jitter) / 2;
}

// A cause is told once, and then now and again for as long as it lasts.
static enum notice_level report(struct backoff *backoff, const struct error *reason, double now,
                                struct error *news)
{
    bool repeated = backoff->failures > 1 && strcmp(reason->text, backoff->last_reason.text) == 0;
    backoff->last_reason = *news = *reason;
    if (repeated)
        fail(news, "still failing after %u tries: %s", backoff->failures, reason->text);
    if (repeated && now < backoff->reported_at + SUMMARY_SECONDS)
        return NOTICE_DEBUG;
    backoff->reported_at = now;
    return NOTICE_WARNING;
}

enum notice_level backoff_record(struct backoff *backoff, const struct session *session, double now,
                                 double jitter, struct error *news)
{
    enum ending ending = session->ending;
    struct error reason = session->reason;
    backoff->lacks_personal = ending == ENDING_LACKS_PERSONAL;
    backoff->retry_at = backoff->probe_at = now;
    forgive(backoff, session, now);
    if (ending == ENDING_REDIRECTED && ++backoff->redirects <= REDIRECTS_MAX) {
        backoff->redirect = session->redirect;
        backoff->retry_at = backoff->probe_at = now + fmin(session->redirect_wait, WAIT_SECONDS_MAX);
        *news = reason;
        return NOTICE_INFO;
    }
    if (learn_dialect(backoff, session, &reason)) {
        fail(news, "%s; trying %s", backoff->wrong_guess.text, backoff->dialect->name);
        return NOTICE_DEBUG;
    }
    learn_extension(backoff, session, now, &reason);
    backoff->redirects = 0;
    backoff->failures++;

    // A probe cannot tell that a pool will waste shares again, so such a pool is left alone for longer.
    backoff->wasteful_endings +=
        ending == ENDING_REJECTS || ending == ENDING_UNANSWERED || ending == ENDING_UNUSABLE;
    bool second_chance = ending == ENDING_REJECTS && ++backoff->reject_runs == 1;
    if (!second_chance) {
        double patience = exp2(LESSER(backoff->wasteful_endings, PROBE_DOUBLINGS_MAX));
        backoff->retry_at = now + back_off(backoff, ending, jitter);
        backoff->probe_at = fmax(backoff->retry_at, now + session->state->settings->retry_primary * patience);
    }
    return report(backoff, &reason, now, news);
}

void backoff_retire(struct backoff *backoff, const struct session *session, double now)
{
    forgive(backoff, session, now);
    if (session->recognised)
        learn_dialect(backoff, session, &(struct error){0});
}
