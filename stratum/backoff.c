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

void standing_plan(struct standing *standing, struct session_setup *setup)
{
    struct talk *talk = &setup->talk;
    const struct algo *algo = talk->settings->algo;
    talk->dialect = standing->dialect ? standing->dialect : dialect_next(algo, talk->pool, NULL);
    setup->guessing = !standing->dialect_known && dialect_next(algo, talk->pool, talk->dialect);
    talk->address = *standing->redirect.host ? standing->redirect : talk->pool->address;
    standing->redirect = (struct address){0};
    talk->asks_extranonce =
        !talk->pool->no_extranonce_subscribe && standing->extranonce_hangups < HANGUPS_TO_DROP_EXTENSION;
}

// Returns whether there is another dialect to try at once.
static bool learn_dialect(struct standing *standing, const struct session *session, struct error *reason)
{
    const struct talk *talk = session->talk;
    if (session->setup.guessing && session->opened_at && !session->recognised) {
        fail(&standing->wrong_guess, "as %s: %.300s", talk->dialect->name, reason->text);
        standing->dialect = dialect_next(talk->settings->algo, talk->pool, talk->dialect);
        return true;
    }
    if (session->recognised) {
        standing->dialect = talk->dialect;
        standing->dialect_known = true;
    } else if (session->opened_at &&
               (!standing->dialect_known || standing->failures >= FAILURES_TO_FORGET_DIALECT)) {
        if (*standing->wrong_guess.text)
            fail(reason, "%s; as %s: %s", standing->wrong_guess.text, talk->dialect->name, reason->text);
        standing->dialect = NULL;
        standing->dialect_known = false;
    } else {
        return false;
    }
    standing->wrong_guess = (struct error){0};
    return false;
}

// Where the pool hangs up straight after the extension, it is left out. Where that does not help, it comes
// back.
static void learn_extension(struct standing *standing, const struct session *session, double now,
                            struct error *reason)
{
    bool hung_up = session->ending == ENDING_LOST && session->logged_in_at && !session->accepted &&
                   now < session->logged_in_at + HANGUP_SECONDS;
    if (hung_up && session->extranonce_in_doubt) {
        if (++standing->extranonce_hangups == HANGUPS_TO_DROP_EXTENSION)
            fail(reason, "%s, perhaps because of mining.extranonce.subscribe, which the next try leaves out",
                 reason->text);
    } else if (hung_up || session->talk->asks_extranonce) {
        standing->extranonce_hangups = 0;
    }
}

static void forgive(struct standing *standing, const struct session *session, double now)
{
    bool lasted = session->logged_in_at && now >= session->logged_in_at + GOOD_SERVICE_SECONDS;
    if (session->accepted)
        standing->reject_runs = standing->wasteful_endings = 0;
    if (session->accepted || (lasted && !standing->wasteful_endings))
        standing->failures = standing->redirects = 0;
}

static double back_off(const struct standing *standing, enum ending ending, double luck)
{
    double longest = fmin(exp2(standing->failures), WAIT_SECONDS_MAX);
    if (ending == ENDING_REFUSED)
        longest = fmax(longest, 2 * REFUSED_WAIT_SECONDS_MIN);
    return longest * (1 + luck) / 2;
}

// A cause is told once, and then now and again for as long as it lasts.
static enum notice_level report(struct standing *standing, const struct error *reason, double now,
                                struct error *news)
{
    bool repeated = standing->failures > 1 && strcmp(reason->text, standing->last_reason.text) == 0;
    standing->last_reason = *news = *reason;
    if (repeated)
        fail(news, "still failing after %u tries: %s", standing->failures, reason->text);
    if (repeated && now < standing->reported_at + SUMMARY_SECONDS)
        return NOTICE_DEBUG;
    standing->reported_at = now;
    return NOTICE_WARNING;
}

enum notice_level standing_record(struct standing *standing, const struct session *session, double now,
                                  double luck, struct error *news)
{
    enum ending ending = session->ending;
    struct error reason = session->reason;
    standing->lacks_personal = ending == ENDING_LACKS_PERSONAL;
    standing->retry_at = standing->probe_at = now;
    forgive(standing, session, now);
    if (ending == ENDING_REDIRECTED && ++standing->redirects <= REDIRECTS_MAX) {
        standing->redirect = session->redirect;
        standing->retry_at = standing->probe_at = now + fmin(session->redirect_wait, WAIT_SECONDS_MAX);
        *news = reason;
        return NOTICE_INFO;
    }
    if (learn_dialect(standing, session, &reason)) {
        fail(news, "%s; trying %s", standing->wrong_guess.text, standing->dialect->name);
        return NOTICE_DEBUG;
    }
    learn_extension(standing, session, now, &reason);
    standing->redirects = 0;
    standing->failures++;

    // A probe cannot tell that a pool will waste shares again, so such a pool is left alone for longer.
    standing->wasteful_endings += ending == ENDING_REJECTS || ending == ENDING_UNANSWERED;
    bool second_chance = ending == ENDING_REJECTS && ++standing->reject_runs == 1;
    if (!second_chance) {
        double patience = exp2(LESSER(standing->wasteful_endings, PROBE_DOUBLINGS_MAX));
        standing->retry_at = now + back_off(standing, ending, luck);
        standing->probe_at =
            fmax(standing->retry_at, now + session->talk->settings->retry_primary * patience);
    }
    return report(standing, &reason, now, news);
}

void standing_retire(struct standing *standing, const struct session *session, double now)
{
    forgive(standing, session, now);
    if (session->recognised)
        learn_dialect(standing, session, &(struct error){0});
}
