// A pool's deadlines, with the default time-outs, in simulated time.
#include "tests/config/reading.h"
#include "tests/stratum/fixture.h"

static struct fake_pool *const first = &fixture.pools[0], *const second = &fixture.pools[1];

static void prepare_with_defaults(size_t pools)
{
    const struct stratum_settings *defaults = &accepted(MINING)->stratum;
    fixture_prepare(pools);
    fixture.settings.connect_timeout = defaults->connect_timeout;
    fixture.settings.job_timeout = defaults->job_timeout;
    fixture.settings.submit_timeout = defaults->submit_timeout;
    fixture.settings.retry_primary = defaults->retry_primary;
}

static void start_mining(void)
{
    prepare_with_defaults(2);
    fixture_start();
    RUN_UNTIL(is_mining("0.1"));
}

START_TEST(accepted_shares_keep_a_pool_that_sends_no_new_job)
{
    start_mining();
    for (unsigned shares = 1; shares <= 5; shares++) {
        fixture_run_for(100);
        ck_assert(is_mining("0.1"));
        submit_for(fixture.job, 1);
        RUN_UNTIL(fixture.outcomes[OUTCOME_ACCEPTED] == shares);
    }
    fixture_run_for(100);
    first->code = 2; // a refusal is no sign that the job is still good
    submit_for(fixture.job, 1);
    fixture_run_for(90);
    ck_assert_has(fixture.notices, "no job that can be mined came for 180 s");
    fixture_finish();
}
END_TEST

START_TEST(a_standstill_counts_against_no_pool)
{
    start_mining();
    submit_for(fixture.job, 1);
    for (int i = 0; i < 1500; i++) // what an hour piles up is no flood
        fake_send_job(first);
    fixture_stand_still(3600);
    RUN_UNTIL(is_mining("0.1501") && fixture.outcomes[OUTCOME_ACCEPTED] == 1);
    ck_assert(first->connections == 1 && second->connections == 0 && fixture.idlings == 0);
    fixture_finish();
}
END_TEST

START_TEST(a_standstill_at_any_step_of_the_login_is_forgiven_too)
{
    prepare_with_defaults(2);
    fixture_start();
    for (int turns = 0; turns < 100000 && !fixture.job; turns++) {
        uv_run(&fixture.loop, UV_RUN_NOWAIT);
        fixture_stand_still(60);
    }
    ck_assert(is_mining("0.1") && second->connections == 0);
    fixture_finish();
}
END_TEST

// The first pool gives no job (--connect-timeout, then --job-timeout). The second gives jobs but ignores
// shares (--submit-timeout), and is probed again (--retry-primary) while the third is mined.
START_TEST(the_default_time_outs_work_together)
{
    prepare_with_defaults(3);
    first->withholds_jobs = true;
    second->code = 0;
    fixture_start();
    RUN_UNTIL(failover_state(fixture.failover).logins == 1);
    fixture_run_for(5);
    ck_assert_uint_eq(second->connections, 0);
    fixture_run_for(6);
    RUN_UNTIL(is_mining("1.1"));
    submit_for(fixture.job, 1);
    fixture_run_for(25);
    ck_assert(is_mining("1.1"));
    fixture_run_for(6);
    RUN_UNTIL(is_mining("2.1"));

    fixture_run_for(110); // a pool that ignored shares waits twice --retry-primary
    ck_assert(is_mining("2.1") && first->miner);
    fixture_run_for(35);
    ck_assert(is_mining("1.2") && !first->miner && first->connections == 1);
    ck_assert_uint_eq(fixture.idlings, 1);
    fixture_finish();
}
END_TEST

SUITE("stratum/session", accepted_shares_keep_a_pool_that_sends_no_new_job,
      a_standstill_counts_against_no_pool, a_standstill_at_any_step_of_the_login_is_forgiven_too,
      the_default_time_outs_work_together)
