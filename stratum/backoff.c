#include "stratum/backoff.h"

#include <math.h>
#include <string.h>

enum {
    WAIT_SECONDS_MAX = 60,
    REFUSED_WAIT_SECONDS_MIN = 15, // after a refused login, Miningcore bans the address for 10 s
    GOOD_SERVICE_SECONDS = 60,
    SUMMARY_SECONDS = 300,
    PROBE_DOUBLINGS_MAX = 5,
    REDIRECTS_MAX = 3,
    SILENCES_TO_DOUBT_DIALECT = 8,
    HANGUP_SECONDS = 2,
    HANGUPS_TO_DROP_EXTENSION = 2,
};

// The dialect to try if this one fails. NULL where there is no other, or the pool has ruled it out.
static const struct dialect *other_dialect(const struct backoff *backoff, const struct dialect_state *state)
{
    const struct dialect *other = dialect_next(state->settings->algo, state->pool, state->dialect);
    if (!other)
        other = dialect_next(state->settings->algo, state->pool, NULL);
    return other == state->dialect || other == backoff->ruled_out ? NULL : other;
}

void backoff_plan(struct backoff *backoff, struct session_setup *setup)
{
    struct dialect_state *state = &setup->state;
    state->dialect =
        backoff->dialect ? backoff->dialect : dialect_next(state->settings->algo, state->pool, NULL);
    setup->guessing =
        state->dialect != backoff->proven && !*backoff->wrong_guess.text && other_dialect(backoff, state);
    setup->has_logged_in = backoff->has_logged_in;
    setup->has_accepted = backoff->has_accepted;
    state->address = *backoff->redirect.host ? backoff->redirect : state->pool->address;
    backoff->redirect = (struct address){0};
    state->asks_extranonce =
        !state->pool->no_extranonce_subscribe && backoff->extranonce_hangups < HANGUPS_TO_DROP_EXTENSION;
}

// Returns whether the next connection should speak the other dialect. open-ethereum-pool counts each unknown
// request towards a ban of the whole address, so mere silence is slow to unseat a dialect that has worked:
// the other one gets a single try after 8 silences, after 16, after 32 and so on.
static bool doubts_dialect(struct backoff *backoff, const struct session *session)
{
    const struct dialect *dialect = session->state->dialect;
    if (session->refusal == REFUSAL_METHOD) {
        backoff->ruled_out = dialect;
        backoff->proven = backoff->proven == dialect ? NULL : backoff->proven;
        return true;
    }
    if (session->recognised) {
        backoff->dialect = backoff->proven = dialect;
        backoff->silences = 0;
        return false;
    }
    if (!session->opened_at || dialect != backoff->proven)
        return session->opened_at;
    unsigned silences = ++backoff->silences;
    return silences >= SILENCES_TO_DOUBT_DIALECT && (silences & (silences - 1)) == 0;
}

// Returns whether there is another dialect to try at once. Where two tries in a row have failed, `reason`
// becomes the story of both.
static bool learn_dialect(struct backoff *backoff, const struct session *session, struct error *reason)
{
    const struct dialect_state *state = session->state;
    struct error before = backoff->wrong_guess;
    backoff->wrong_guess = (struct error){0};
    if (!doubts_dialect(backoff, session))
        return false;
    if (*before.text)
        fail(reason, "%s; as %s: %s", before.text, state->dialect->name, reason->text);
    const struct dialect *other = other_dialect(backoff, state);
    if (!other)
        return false;
    backoff->dialect = other;
    bool may_be_banned = session->refusal == REFUSAL_BARE || session->refusal == REFUSAL_LOGIN;
    if (*before.text || may_be_banned)
        return false;
    fail(&backoff->wrong_guess, "as %s: %.300s", state->dialect->name, reason->text);
    return true;
}

// Where the pool hangs up straight after mining.extranonce.subscribe, that request is left out. Where the
// pool then hangs up all the same, the request was not the cause, and is sent again.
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

static void note_good_service(struct backoff *backoff, const struct session *session, double now)
{
    bool lasted = session->logged_in_at && now >= session->logged_in_at + GOOD_SERVICE_SECONDS;
    backoff->has_logged_in |= session->logged_in_at > 0;
    backoff->has_accepted |= session->accepted > 0;
    if (session->accepted)
        backoff->reject_runs = backoff->wasteful_endings = 0;
    if (session->accepted || (lasted && !backoff->wasteful_endings))
        backoff->failures = backoff->redirects = 0;
}

static double wait_seconds(const struct backoff *backoff, enum ending ending, double jitter)
{
    double longest = fmin(exp2(backoff->failures), WAIT_SECONDS_MAX);
    if (ending == ENDING_REFUSED)
        longest = fmax(longest, 2 * REFUSED_WAIT_SECONDS_MIN);
    return longest * (1 + jitter) / 2;
}

// A cause is logged once, and then every few minutes for as long as it lasts.
static enum notice_level report(struct backoff *backoff, const struct error *reason, double now,
                                char line[NOTICE_SIZE])
{
    bool repeated = backoff->failures > 1 && strcmp(reason->text, backoff->last_reason.text) == 0;
    backoff->last_reason = *reason;
    if (repeated)
        snprintf(line, NOTICE_SIZE, "still failing after %u tries: %s", backoff->failures, reason->text);
    else
        snprintf(line, NOTICE_SIZE, "%s", reason->text);
    if (repeated && now < backoff->reported_at + SUMMARY_SECONDS)
        return NOTICE_DEBUG;
    backoff->reported_at = now;
    return NOTICE_WARNING;
}

enum notice_level backoff_record(struct backoff *backoff, const struct session *session, double now,
                                 double jitter, char line[NOTICE_SIZE])
{
    enum ending ending = session->ending;
    struct error reason = session->reason;
    backoff->lacks_personal = ending == ENDING_LACKS_PERSONAL;
    backoff->retry_at = backoff->probe_at = now;
    note_good_service(backoff, session, now);
    if (ending == ENDING_REDIRECTED && ++backoff->redirects <= REDIRECTS_MAX) {
        backoff->redirect = session->redirect;
        backoff->retry_at = backoff->probe_at = now + fmin(session->redirect_wait, WAIT_SECONDS_MAX);
        snprintf(line, NOTICE_SIZE, "%s", reason.text);
        return NOTICE_INFO;
    }
    if (learn_dialect(backoff, session, &reason)) {
        snprintf(line, NOTICE_SIZE, "%s; trying %s", backoff->wrong_guess.text, backoff->dialect->name);
        return NOTICE_DEBUG;
    }
    learn_extension(backoff, session, now, &reason);
    if (backoff->lacks_personal)
        fail(&reason, "%s; give --pers or --coin", reason.text);
    backoff->redirects = 0;
    backoff->failures++;

    // A probe cannot tell that a pool will waste the rig's work again, so such a pool is left alone for
    // longer.
    backoff->wasteful_endings +=
        ending == ENDING_REJECTS || ending == ENDING_UNANSWERED || ending == ENDING_UNUSABLE;
    bool second_chance = ending == ENDING_REJECTS && ++backoff->reject_runs == 1;
    if (!second_chance) {
        double factor = exp2(LESSER(backoff->wasteful_endings, PROBE_DOUBLINGS_MAX));
        backoff->retry_at = now + wait_seconds(backoff, ending, jitter);
        backoff->probe_at = fmax(backoff->retry_at, now + session->state->settings->retry_primary * factor);
    }
    return report(backoff, &reason, now, line);
}

void backoff_retire(struct backoff *backoff, const struct session *session, double now)
{
    note_good_service(backoff, session, now);
    if (session->recognised)
        learn_dialect(backoff, session, &(struct error){0});
}
