// Rates, as they are measured and as they are written.
#include "daemon/status/format.h"
#include "daemon/status/hashrate.h"
#include "tests/suite.h"

static struct meter meter;
static struct worker_stats stats = {.state = WORKER_MINING};

static double mine(const char *algo, unsigned seconds, uint64_t nonces_a_tick, uint64_t solutions_a_tick)
{
    stats.solvers += stats.algo != algo_find(algo);
    stats.algo = algo_find(algo);
    double rate = 0;
    for (unsigned tick = 0; tick < 8 * seconds; tick++) {
        stats.seconds += 0.125;
        stats.nonces += nonces_a_tick;
        stats.solutions += solutions_a_tick;
        rate = meter_update(&meter, &stats);
    }
    return rate;
}

START_TEST(the_rate_is_of_verified_solutions_over_the_last_minute)
{
    ck_assert_double_eq(mine("beamhash3", 1, 10, 20), 160);
    ck_assert_double_eq(mine("beamhash3", 200, 10, 20), 160);
    ck_assert_double_eq(mine("beamhash3", 30, 10, 0), 80);
    ck_assert_double_eq(mine("beamhash3", 30, 10, 0), 0);
}
END_TEST

START_TEST(a_pause_shows_zero_and_a_new_solver_starts_afresh)
{
    mine("beamhash3", 10, 10, 20);
    stats.state = WORKER_HOT;
    ck_assert_double_eq(meter_update(&meter, &stats), 0);
    stats.state = WORKER_MINING;
    ck_assert_double_eq(mine("sha256d", 2, 1000, 1), 8000);
}
END_TEST

START_TEST(hashes_get_prefixes_and_solutions_do_not)
{
    ck_assert_str_eq(rate_text(algo_find("sha256d"), 7.214e9).text, "7.21 GH/s");
    ck_assert_str_eq(rate_text(algo_find("etchash"), 355e6).text, "355.0 MH/s");
    ck_assert_str_eq(rate_text(algo_find("scrypt"), 0).text, "0.00 H/s");
    ck_assert_str_eq(rate_text(algo_find("momentum"), 1234.56).text, "1234.6 sol/s");
    ck_assert_str_eq(duration_text(119.4).text, "119 s");
    ck_assert_str_eq(duration_text(3599).text, "59 min");
    ck_assert_str_eq(duration_text(3900).text, "1 h 05 min");
    ck_assert_str_eq(duration_text(200000).text, "2 d 7 h");
}
END_TEST

SUITE("rates", the_rate_is_of_verified_solutions_over_the_last_minute,
      a_pause_shows_zero_and_a_new_solver_starts_afresh, hashes_get_prefixes_and_solutions_do_not)
