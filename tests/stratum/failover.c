#include <string.h>

#include "stratum/pending.h"
#include "tests/stratum/fixture.h"

static struct fake_pool *const first = &fixture.pools[0], *const second = &fixture.pools[1];

static void start_mining(void)
{
    fixture_start();
    RUN_UNTIL(is_mining("0.1"));
}

START_TEST(a_share_reaches_no_other_pool_and_no_later_connection)
{
    fixture_prepare(2);
    fixture.settings.retry_primary = 0.1;
    start_mining();
    struct job *orphan = job_retain(fixture.job);
    first->code = 0;
    submit_for(orphan, 1);
    RUN_UNTIL(first->shares == 1);
    ck_assert_uint_eq(failover_state(fixture.failover).pending, 1);
    fake_hang_up(first);
    RUN_UNTIL(is_mining("1.1"));
    ck_assert(atomic_load(&orphan->withdrawn) && fixture.outcomes[OUTCOME_UNANSWERED] == 1);
    ck_assert_uint_eq(failover_state(fixture.failover).pool, 1);
    submit_for(orphan, 1);

    struct job *backup = job_retain(fixture.job);
    first->jobs = 0; // the very same job comes again
    RUN_UNTIL(is_mining("0.1"));
    submit_for(orphan, 1);
    ck_assert_uint_eq(fixture.outcomes[OUTCOME_STALE], 2);
    submit_for(backup, 1);
    RUN_UNTIL(fixture.outcomes[OUTCOME_ACCEPTED] == 1);
    ck_assert(first->shares == 1 && second->shares == 1);
    ck_assert_msg(fixture.idlings == 1, "the way back cost mining time");
    ck_assert_has(fixture.notices, "moves to this pool, number 2 of 2");
    ck_assert_has(fixture.notices, "moves to this pool, number 1 of 2");

    fixture_run_for(5);
    RUN_UNTIL(!second->miner);
    ck_assert(atomic_load(&backup->withdrawn) && failover_state(fixture.failover).logins == 3);
    job_release(orphan);
    job_release(backup);
    fixture_finish();
}
END_TEST

START_TEST(a_run_of_rejects_reconnects_and_then_fails_over)
{
    fixture_prepare(2);
    start_mining();
    for (unsigned sent = 1; sent <= 19; sent++) {
        first->code = sent == 10 ? 1 : 2;
        submit_for(fixture.job, 1);
        RUN_UNTIL(!failover_state(fixture.failover).pending);
    }
    ck_assert(first->connections == 1 && !atomic_load(&fixture.job->withdrawn));
    submit_for(fixture.job, 1);
    RUN_UNTIL(is_mining("0.2"));
    ck_assert_has(fixture.notices, "refused 10 shares in a row");
    ck_assert_uint_eq(second->connections, 0);
    submit_for(fixture.job, 10);
    RUN_UNTIL(is_mining("1.1"));
    fixture_finish();
}
END_TEST

START_TEST(the_algorithm_is_blamed_only_on_evidence)
{
    static const struct {
        unsigned accepted;
        const char *said;
        bool blamed;
    } cases[] = {{0, "Invalid Share", true},
                 {1, "Invalid Share", false},
                 {0, "Work not found", false},
                 {0, "Closed for repairs", false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fixture_prepare(1);
        start_mining();
        submit_for(fixture.job, cases[i].accepted);
        RUN_UNTIL(!failover_state(fixture.failover).pending);
        first->code = -32008;
        first->description = cases[i].said;
        submit_for(fixture.job, 10);
        RUN_UNTIL(is_mining("0.2")); // the second connection knows what the first has shown
        fixture.notices[0] = '\0';
        submit_for(fixture.job, 10);
        RUN_UNTIL(strstr(fixture.notices, "10 shares in a row"));
        ck_assert_has(fixture.notices, cases[i].said);
        ck_assert_int_eq(strstr(fixture.notices, "check --algo") != NULL, cases[i].blamed);
        fixture_finish();
    }
}
END_TEST

START_TEST(a_job_that_cannot_be_mined_here_fails_its_pool)
{
    fixture_prepare(2);
    start_mining();
    struct job *job = job_retain(fixture.job);
    failover_refuse_job(fixture.failover, job, "it fits no card");
    RUN_UNTIL(is_mining("1.1"));
    ck_assert_has(fixture.notices, "its job cannot be mined here: it fits no card");
    failover_refuse_job(fixture.failover, job, "said late");
    fixture_run_for(1);
    ck_assert(is_mining("1.1") && first->connections == 1);
    job_release(job);
    fixture_finish();
}
END_TEST

START_TEST(closing_gives_the_verdicts_that_are_owed)
{
    fixture_prepare(1);
    start_mining();
    submit_for(fixture.job, 3);
    failover_close(fixture.failover);
    fixture.failover = NULL;
    ck_assert_uint_eq(fixture.outcomes[OUTCOME_UNANSWERED], 3);
    fixture_finish();
}
END_TEST

START_TEST(late_shares_at_a_new_block_are_no_run_of_rejects)
{
    fixture_prepare(1);
    start_mining();
    first->code = 3;
    fake_send_job(first);
    submit_for(fixture.job, 50);
    RUN_UNTIL(fixture.outcomes[OUTCOME_STALE] == 50 && is_mining("0.2"));
    ck_assert(first->connections == 1 && fixture.idlings == 0);
    submit_for(fixture.job, 10);
    RUN_UNTIL(first->connections == 2);
    fixture_finish();
}
END_TEST

START_TEST(unanswered_shares_are_bounded_and_fail_over)
{
    fixture_prepare(2);
    fixture.settings.submit_timeout = 0.2;
    start_mining();
    first->code = 0;
    submit_for(fixture.job, PENDING_SHARES_MAX + 5);
    ck_assert_uint_eq(fixture.outcomes[OUTCOME_DROPPED], 5);
    RUN_UNTIL(is_mining("1.1"));
    ck_assert_uint_eq(fixture.outcomes[OUTCOME_UNANSWERED], PENDING_SHARES_MAX);
    ck_assert_has(fixture.notices, "shares had no answer within 0.2 s");
    fixture_finish();
}
END_TEST

START_TEST(one_lost_answer_keeps_a_pool_that_still_talks)
{
    fixture_prepare(2);
    fixture.settings.submit_timeout = 1;
    start_mining();
    first->code = 0;
    submit_for(fixture.job, 1);
    fake_send_job(first);
    RUN_UNTIL(fixture.outcomes[OUTCOME_UNANSWERED] == 1);
    ck_assert(is_mining("0.2") && !atomic_load(&fixture.job->withdrawn));
    fixture_finish();
}
END_TEST

START_TEST(a_pool_without_a_job_is_passed_over_until_it_has_one)
{
    fixture_prepare(2);
    fixture.settings.connect_timeout = 1;
    first->withholds_jobs = true;
    fixture_start();
    RUN_UNTIL(is_mining("1.1"));
    fake_send_job(first);
    RUN_UNTIL(is_mining("0.1"));
    fake_send(first, "{'method':'cancel','id':'0.1'}");
    RUN_UNTIL(is_mining("1.1"));
    ck_assert(first->connections == 1 && second->connections == 1);
    fixture_finish();
}
END_TEST

START_TEST(a_reload_keeps_what_did_not_change)
{
    fixture_prepare(1);
    start_mining();
    struct error error;
    struct pool_settings *pools = fixture.settings.pools, kept = pools[0];
    fixture.settings.pool_count = 2;
    pools[0] = pools[1];
    pools[1] = kept;
    pools[0].tls = (struct tls_settings){.enabled = true, .ca_file = "/nonexistent/ca.pem"};
    ck_assert(!failover_reconfigure(fixture.failover, &fixture.settings, &error));
    ck_assert_has(error.text, "/nonexistent/ca.pem: No such file");
    pools[0].tls.enabled = false;
    ck_assert(failover_reconfigure(fixture.failover, &fixture.settings, &error));
    RUN_UNTIL(is_mining("1.1"));
    ck_assert(first->connections == 1 && fixture.idlings == 0);
    pools[0].user[0] = 'W';
    fixture.settings.pool_count = 1;
    ck_assert(failover_reconfigure(fixture.failover, &fixture.settings, &error));
    RUN_UNTIL(is_mining("1.2") && !first->miner);
    fixture_finish();
}
END_TEST

START_TEST(garbage_is_told_sparingly_and_a_flood_ends_the_connection)
{
    fixture_prepare(2);
    start_mining();
    for (int i = 0; i < 500; i++)
        fake_send(first, "garbage");
    fake_send_job(first);
    RUN_UNTIL(is_mining("0.2"));
    ck_assert_has(fixture.notices, "no JSON object");
    ck_assert_uint_lt(strlen(fixture.notices), 2000);
    for (int i = 0; i < 20000; i++)
        fake_send(first, "?");
    RUN_UNTIL(is_mining("1.1"));
    ck_assert_has(fixture.notices, "floods");
    fixture_finish();
}
END_TEST

SUITE("stratum/failover", a_share_reaches_no_other_pool_and_no_later_connection,
      a_run_of_rejects_reconnects_and_then_fails_over, the_algorithm_is_blamed_only_on_evidence,
      a_job_that_cannot_be_mined_here_fails_its_pool, closing_gives_the_verdicts_that_are_owed,
      late_shares_at_a_new_block_are_no_run_of_rejects, unanswered_shares_are_bounded_and_fail_over,
      one_lost_answer_keeps_a_pool_that_still_talks, a_pool_without_a_job_is_passed_over_until_it_has_one,
      a_reload_keeps_what_did_not_change, garbage_is_told_sparingly_and_a_flood_ends_the_connection)
