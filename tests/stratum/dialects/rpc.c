#include "tests/stratum/script.h"

static void log_in(void)
{
    script_log_in("sha256d", &bitcoin_dialect, "[[],'0800',4]");
}

START_TEST(the_login_goes_step_by_step)
{
    script_prepare("sha256d");
    script.settings.pools[0] =
        (struct pool_settings){.user = "BTC:a/b#c;d", .worker = "rig", .password = "d=8"};
    ck_assert_has(script_open(&bitcoin_dialect), "send {'id':1,'method':'mining.subscribe','params':['adit/");
    ck_assert_str_eq(
        pool_says("{'id':'1','result':[null,'',4]}"),
        "recognised\nsend {'id':2,'method':'mining.authorize','params':['BTC:a/b#c;d.rig','d=8']}\n");
    ck_assert_str_eq(pool_says("{'id':2,'result':true}"),
                     "logged in\nsend {'id':3,'method':'mining.extranonce.subscribe','params':[]}\nasked\n");
    ck_assert_str_eq(pool_says("{'id':2,'result':true}"), "");
    ck_assert_str_eq(pool_says("{'id':3,'error':[20,'Not supported']}"), "");
    ck_assert_str_eq(pool_says("{'id':3,'result':true}"), "granted\n");
}
END_TEST

START_TEST(a_refusal_ends_the_login_whatever_its_id)
{
    script_prepare("sha256d");
    script_open(&bitcoin_dialect);
    ck_assert_str_eq(pool_says("{'id':999,'error':'Full'}"),
                     "broken: the pool refused mining.subscribe: Full\n");
    script_open(&bitcoin_dialect);
    pool_says("{'id':1,'result':[null,'',4]}");
    ck_assert_str_eq(pool_says("{'id':2,'result':false}"), "refused: no reason given\n");
}
END_TEST

static const char *notify(unsigned id)
{
    return pool_says("{'method':'mining.notify','params':['%u','" HEX32(
                         "00") "','','',[],'00000001','1d00ffff','00000000',false]}",
                     id);
}

START_TEST(what_comes_before_the_subscription_is_kept_in_order_within_a_bound)
{
    script_prepare("sha256d");
    script_open(&bitcoin_dialect);
    pool_says("{'method':'mining.set_difficulty','params':[8]}");
    for (unsigned id = 1; id <= 100; id++)
        ck_assert_str_eq(notify(id), "");
    pool_says("{'method':'mining.set_difficulty','params':[16]}");
    const char *events = pool_says("{'id':1,'result':[null,'0800',4]}");
    ck_assert_has(events, "]}\njob 71\njob 72\n");
    ck_assert_has(events, "job 100\n");
    ck_assert(script.job->difficulty == 8 && script.job->coinbase.bytes[0] == 8);
    notify(101);
    ck_assert(script.job->difficulty == 16);
}
END_TEST

START_TEST(every_form_of_reply_is_read)
{
    static const char *const cases[][2] = {
        {"'result':true", "accepted"},
        {"'result':{'status':'OK'},'error':null", "accepted"},
        {"'result':false", "rejected"},
        {"'result':null,'error':null", "rejected"},
        {"'result':true,'error':[23,'Low',null]", "rejected: Low (code 23)"},
        {"'error':[21,'Gone']", "stale: Gone (code 21)"},
        {"'error':{'code':21,'message':'Gone'}", "stale: Gone (code 21)"},
        {"'error':[-2,'Job `1` not found',null]", "stale: Job `1` not found (code -2)"},
        {"'error':[21,'Low difficulty']", "rejected: Low difficulty (code 21)"},
        {"'error':{'code':22}", "rejected: no reason given (code 22)"},
        {"'result':false,'error':'Job not found'", "stale: Job not found"},
        {"'result':false,'error':null,'reject-reason':'Stale'", "stale: Stale"},
    };
    log_in();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char expected[100];
        snprintf(expected, sizeof expected, "answer 12 %s\n", cases[i][1]);
        ck_assert_str_eq(pool_says("{'id':12,%s}", cases[i][0]), expected);
    }
}
END_TEST

START_TEST(the_pools_requests_are_answered)
{
    log_in();
    ck_assert_str_eq(pool_says("{'id':12,'method':'mining.ping'}"),
                     "send {'id':12,'result':'pong','error':null}\n");
    ck_assert_has(pool_says("{'id':'v','method':'client.get_version'}"), "send {'id':'v','result':'adit/");
    ck_assert_str_eq(pool_says("{'id':null,'method':'client.show_message','params':['%%s']}"),
                     "message: the pool says: %s\n");
    ck_assert_has(pool_says("{'id':5,'method':'client.show_message','params':['hi']}"),
                  "{'id':5,'result':true");
    ck_assert_str_eq(pool_says("{'id':12,'method':'pool.motd','result':true}"), "");
}
END_TEST

START_TEST(a_reconnect_may_leave_things_out)
{
    static const char *const cases[][2] = {
        {"[]", "redirect :0 after 0"},
        {"['b.example']", "redirect b.example:0 after 0"},
        {"['b.example','4444',7]", "redirect b.example:4444 after 7"},
        {"[null,4444,-1]", "redirect :4444 after 0"},
        {"['b.example',65536]", "warning"},
        {"['b.example','nan']", "warning"},
    };
    log_in();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_has(pool_says("{'method':'client.reconnect','params':%s}", cases[i][0]), cases[i][1]);
}
END_TEST

SUITE("stratum/rpc", the_login_goes_step_by_step, a_refusal_ends_the_login_whatever_its_id,
      what_comes_before_the_subscription_is_kept_in_order_within_a_bound, every_form_of_reply_is_read,
      the_pools_requests_are_answered, a_reconnect_may_leave_things_out)
