#include "stratum/backoff.h"

#include "tests/stratum/script.h"

static struct backoff backoff;
static struct session_setup planned;
static char line[NOTICE_SIZE];
static enum notice_level level;
static double now = 1000, jitter;

static void prepare(const char *algo)
{
    script_prepare(algo);
    script.settings.retry_primary = 100;
}

// Plays a session that got as far as `session` says. Returns the wait for the next.
static double play(struct session session)
{
    planned = (struct session_setup){.state = {.settings = &script.settings, .pool = script.settings.pools}};
    backoff_plan(&backoff, &planned);
    session.setup = planned;
    session.state = &planned.state;
    if (!*session.reason.text)
        fail(&session.reason, "cause %d", session.ending);
    level = backoff_record(&backoff, &session, now, jitter, line);
    return backoff.retry_at - now;
}

#define PLAY(...) play((struct session){.ending = __VA_ARGS__})
#define LOGGED_IN .opened_at = now, .recognised = true, .logged_in_at = now

START_TEST(waits_grow_from_1_to_60_seconds_with_jitter)
{
    static const double shortest[] = {1, 2, 4, 8, 16, 30, 30};
    prepare("sha256d");
    for (size_t i = 0; i < COUNT_OF(shortest); i++)
        ck_assert_double_eq(PLAY(ENDING_LOST), shortest[i]);
    jitter = 1;
    for (int i = 0; i < 2000; i++)
        ck_assert_double_eq(PLAY(ENDING_LOST), 60);
    ck_assert_double_eq(PLAY(ENDING_LOST, LOGGED_IN, .accepted = 1), 2);
    jitter = 0;
    ck_assert_double_eq(PLAY(ENDING_REFUSED), 15);
    ck_assert_double_eq(backoff.probe_at - now, 100);
}
END_TEST

START_TEST(a_cause_is_told_once_and_then_summed_up)
{
    prepare("sha256d");
    PLAY(ENDING_LOST);
    ck_assert_int_eq(level, NOTICE_WARNING);
    PLAY(ENDING_LOST);
    ck_assert_int_eq(level, NOTICE_DEBUG);
    now += 300;
    PLAY(ENDING_LOST);
    ck_assert_int_eq(level, NOTICE_WARNING);
    ck_assert_has(line, "still failing after 3 tries");
    PLAY(ENDING_FAILED);
    ck_assert_int_eq(level, NOTICE_WARNING);
}
END_TEST

START_TEST(a_pool_that_wastes_shares_is_probed_ever_later)
{
    prepare("sha256d");
    ck_assert_double_eq(PLAY(ENDING_REJECTS, LOGGED_IN), 0);
    ck_assert_double_gt(PLAY(ENDING_REJECTS, LOGGED_IN), 0);
    ck_assert_double_eq(backoff.probe_at - now, 400);
    PLAY(ENDING_UNANSWERED, LOGGED_IN);
    ck_assert_double_eq(backoff.probe_at - now, 800);
    PLAY(ENDING_LOST, LOGGED_IN, .accepted = 1);
    ck_assert_double_eq(backoff.probe_at - now, 100);
}
END_TEST

START_TEST(a_redirect_holds_for_one_connection_and_a_loop_of_them_is_a_failure)
{
    prepare("sha256d");
    ck_assert_double_eq(PLAY(ENDING_REDIRECTED, .redirect = {"b", 1}, .redirect_wait = 1e9), 60);
    ck_assert_double_eq(PLAY(ENDING_REDIRECTED, .redirect = {"c", 1}), 0);
    ck_assert_str_eq(planned.state.address.host, "b");
    ck_assert_double_eq(PLAY(ENDING_REDIRECTED, .redirect = {"d", 1}), 0);
    ck_assert_double_eq(PLAY(ENDING_REDIRECTED, .redirect = {"e", 1}), 1);
    PLAY(ENDING_LOST);
    ck_assert_str_eq(planned.state.address.host, "pool.example");
}
END_TEST

START_TEST(the_ethash_dialect_is_found_by_trying_and_remembered)
{
    prepare("etchash");
    ck_assert_double_gt(PLAY(ENDING_LOST), 0);
    ck_assert_double_eq(PLAY(ENDING_FAILED, .opened_at = now, .reason = {"silence"}), 0);
    ck_assert(planned.guessing && planned.state.dialect == &ethproxy_dialect);
    ck_assert_double_gt(PLAY(ENDING_FAILED, .opened_at = now, .reason = {"no"}), 0);
    ck_assert_str_eq(line, "as eth-proxy: silence; as EthereumStratum/1.0.0: no");

    PLAY(ENDING_LOST, LOGGED_IN, .accepted = 1);
    unsigned others = 0;
    for (int tries = 0; tries < 7 + 2 + 7 + 2; tries++) {
        PLAY(ENDING_LOST, .opened_at = now);
        others += planned.state.dialect != &ethproxy_dialect;
        ck_assert_uint_eq(others, (tries >= 8) + (tries >= 17));
    }
}
END_TEST

START_TEST(a_dialect_that_the_pool_does_not_know_is_not_tried_again)
{
    prepare("etchash");
    PLAY(ENDING_FAILED, .opened_at = now);
    PLAY(ENDING_FAILED, .opened_at = now, .refusal = REFUSAL_METHOD);
    for (int tries = 0; tries < 100; tries++) {
        PLAY(ENDING_LOST, .opened_at = now);
        ck_assert_ptr_eq(planned.state.dialect, &ethproxy_dialect);
    }
    // Unless the pool's software changes.
    ck_assert_double_eq(PLAY(ENDING_FAILED, LOGGED_IN, .refusal = REFUSAL_METHOD), 0);
    PLAY(ENDING_LOST);
    ck_assert_ptr_eq(planned.state.dialect, &nicehash_dialect);
}
END_TEST

START_TEST(the_next_guess_waits_out_the_ban_for_a_refused_login)
{
    prepare("etchash");
    ck_assert_double_eq(PLAY(ENDING_REFUSED, .opened_at = now, .refusal = REFUSAL_BARE), 15);
    PLAY(ENDING_LOST);
    ck_assert_ptr_eq(planned.state.dialect, &nicehash_dialect);
}
END_TEST

START_TEST(an_extension_that_the_pool_hangs_up_on_is_left_out)
{
    prepare("equihash96_5");
    for (int round = 0; round < 2; round++) {
        for (int hangups = 0; hangups < 2; hangups++) {
            PLAY(ENDING_LOST, LOGGED_IN, .extranonce_in_doubt = true);
            ck_assert(planned.state.asks_extranonce);
        }
        PLAY(ENDING_LOST, LOGGED_IN, .accepted = 1);
        PLAY(ENDING_LOST, LOGGED_IN); // so the extension was not the cause
        ck_assert(!planned.state.asks_extranonce);
    }
    script.settings.pools[0].no_extranonce_subscribe = true;
    PLAY(ENDING_LOST);
    ck_assert(!planned.state.asks_extranonce);
}
END_TEST

SUITE("stratum/backoff", waits_grow_from_1_to_60_seconds_with_jitter, a_cause_is_told_once_and_then_summed_up,
      a_pool_that_wastes_shares_is_probed_ever_later,
      a_redirect_holds_for_one_connection_and_a_loop_of_them_is_a_failure,
      the_ethash_dialect_is_found_by_trying_and_remembered,
      a_dialect_that_the_pool_does_not_know_is_not_tried_again,
      the_next_guess_waits_out_the_ban_for_a_refused_login,
      an_extension_that_the_pool_hangs_up_on_is_left_out)
