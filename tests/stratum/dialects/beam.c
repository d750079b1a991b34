#include "tests/stratum/script.h"

static const char *log_in(const char *members)
{
    script_open(&beam_dialect);
    return pool_says("{'method':'result','id':'login','code':0%s}", members);
}

static const char *send_job(const char *members)
{
    return pool_says("{'method':'job','id':'00a7','input':'" HEX32("1F") "','difficulty':134217728%s}",
                     members);
}

START_TEST(a_share_travels_under_its_job_and_prefix)
{
    script_prepare("beamhash3");
    ck_assert_has(script_open(&beam_dialect), "send {'jsonrpc':'2.0','id':'login','method':'login',"
                                              "'api_key':'wallet.rig','agent':'adit/");
    ck_assert_ptr_null(json_object_get(script.sent, "pass"));
    ck_assert_str_eq(log_in(",'nonceprefix':'A1F'"), "logged in\n");
    ck_assert_str_eq(send_job(",'height':1067767"), "job 00a7\n");
    ck_assert_str_eq(hex_of(script.job->puzzle.header, 32), HEX32("1f"));
    ck_assert_double_eq_tol(script.job->difficulty, 256, 1e-9);
    ck_assert_uint_eq(script.job->height, 1067767);
    struct share share = share_at((struct nonce_position){.position = job_last_position(script.job)});
    ck_assert_has(miner_submits(&share), "send {'jsonrpc':'2.0','id':'00a7','method':'solution',"
                                         "'nonce':'a1ffffffffffffff','output':'000102");
    ck_assert_uint_eq(json_string_length(json_object_get(script.sent, "output")), 208);
}
END_TEST

START_TEST(a_job_before_the_login_waits_for_the_prefix_and_forks)
{
    script_prepare("beamhash3");
    script.settings.follows_height = true;
    script_open(&beam_dialect);
    ck_assert_str_eq(send_job(",'height':5"), "");
    ck_assert_str_eq(
        pool_says("{'method':'result','id':'login','code':0,'nonceprefix':'beef','forkheight':9}"),
        "logged in\njob 00a7\n");
    ck_assert_str_eq(hex_of(script.job->puzzle.nonce, 3), "beef00");
    ck_assert_str_eq(script.job->puzzle.algo->name, "beamhash1");
}
END_TEST

START_TEST(a_prefix_in_a_job_holds_from_then_on)
{
    script_prepare("beamhash3");
    log_in(",'nonceprefix':'112233'");
    send_job(",'nonceprefix':'44'");
    send_job("");
    ck_assert_str_eq(hex_of(script.job->puzzle.nonce, 3), "440000");
    ck_assert_uint_eq(script.job->prefix_digits, 2);
    send_job(",'nonceprefix':''");
    ck_assert_uint_eq(job_last_position(script.job), UINT64_MAX);
}
END_TEST

START_TEST(the_height_picks_the_algorithm)
{
    static const char both[] = ",'forkheight':100,'forkheight2':200";
    static const char *const cases[][3] = {
        {both, ",'height':0", "beamhash1"},
        {both, ",'height':99", "beamhash1"},
        {both, ",'height':100", "beamhash2"},
        {both, ",'height':199", "beamhash2"},
        {both, ",'height':200", "beamhash3"},
        {both, "", "beamhash3"},
        {",'forkheight':30,'forkheight2':30", ",'height':30", "beamhash3"},
        {",'forkheight':0,'forkheight2':0", ",'height':1", "beamhash3"},
        {",'forkheight':100", ",'height':9000000", "beamhash2"},
        {"", ",'height':1", "beamhash3"},
    };
    script_prepare("beamhash3");
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        script.settings.follows_height = i % 2;
        log_in(cases[i / 2][0]);
        send_job(cases[i / 2][1]);
        ck_assert_str_eq(script.job->puzzle.algo->name, i % 2 ? cases[i / 2][2] : "beamhash3");
    }
}
END_TEST

START_TEST(only_the_code_decides_a_result)
{
    static const struct {
        int code;
        const char *event;
    } cases[] = {{1, "accepted\n"}, {0, "rejected: accepted"},   {2, "rejected"}, {-32006, "rejected"},
                 {3, "stale"},      {-32008, "stale: accepted"}, {-36, "stale"},  {-37, "stale"}};
    script_prepare("beamhash3");
    log_in("");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_has(
            pool_says("{'method':'result','id':'7','code':%d,'description':'accepted'}", cases[i].code),
            cases[i].event);
    ck_assert_str_eq(pool_says("{'id':'7','result':false,'error':{'code':20,'message':'low'}}"), "");
    ck_assert_str_eq(pool_says("{'method':'cancel','id':'7'}"), "cancel 7\n");
}
END_TEST

START_TEST(faults_are_named)
{
    script_prepare("beamhash3");
    script_open(&beam_dialect);
    ck_assert_str_eq(pool_says("{'method':'result','id':'login','code':-32003,'description':'Login failed'}"),
                     "refused: Login failed (code -32003)\n");
    ck_assert_str_eq(pool_says("{'id':'login','error':{'code':-1,'message':'Bad address'}}"),
                     "refused: Bad address (code -1)\n");
    ck_assert_has(log_in(",'nonceprefix':'0123456789abc'"),
                  "broken: the pool's nonce prefix of 13 hex digits");
    log_in("");
    ck_assert_has(send_job(",'nonceprefix':'xy'"), "skipped a job: the pool's nonce prefix is not hex");
    ck_assert_has(send_job(",'input':'00'"), "its input is not 64 hex digits");
    ck_assert_has(send_job(",'id':7"), "its id is not a string");
    ck_assert_has(send_job(",'difficulty':-1"), "its difficulty");
    ck_assert_has(send_job(",'difficulty':4294967295"), "its difficulty");
    ck_assert_has(send_job(",'difficulty':4294967296"), "its difficulty");
    ck_assert_has(pool_says("[1]"), "no JSON object");
    ck_assert_ptr_null(script.job);
    ck_assert_str_eq(send_job(",'difficulty':0"), "job 00a7\n");
}
END_TEST

SUITE("stratum/beam", a_share_travels_under_its_job_and_prefix,
      a_job_before_the_login_waits_for_the_prefix_and_forks, a_prefix_in_a_job_holds_from_then_on,
      the_height_picks_the_algorithm, only_the_code_decides_a_result, faults_are_named)
