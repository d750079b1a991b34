#include "gpu/pow/ethash.h"
#include "tests/stratum/script.h"

#define HEADER HEX32("5a")
#define WORK "'0x" HEADER "','0x" HEX32("00") "','0xFFFF'"

static const char *notify_epoch(const char *algo, unsigned epoch)
{
    uint8_t seed[32];
    ethash_seed(algo_find(algo), epoch, seed);
    return pool_says("{'method':'mining.notify','params':['j','0x%s','" HEADER "',true]}", hex_of(seed, 32));
}

static void log_in_to_nicehash(void)
{
    script_log_in("etchash", &nicehash_dialect, "[['mining.notify','s','EthereumStratum/1.0.0'],'a2e']");
}

START_TEST(nicehash_sends_the_digits_after_the_extranonce)
{
    log_in_to_nicehash();
    ck_assert_str_eq(notify_epoch("etchash", 433), "job j clean\n");
    ck_assert_uint_eq(script.job->puzzle.epoch, 433);
    ck_assert_double_eq_tol(target_work(&script.job->target), 4295032833.0, 1);
    struct share share = share_at((struct nonce_position){.position = 0xcfae7df760});
    ck_assert_has(miner_submits(&share), "'params':['wallet.rig','j','000cfae7df760']}");
    pool_says("{'method':'mining.set_extranonce','params':['',8]}");
    pool_says("{'method':'mining.set_difficulty','params':[2.3e-10]}");
    notify_epoch("etchash", 0);
    ck_assert_uint_eq(script.job->puzzle.epoch, 0);
    ck_assert_uint_eq(script.job->prefix_digits, 0);
    ck_assert_str_eq(hex_of(&script.job->target, 32), HEX32("ff"));
}
END_TEST

START_TEST(a_seed_of_no_epoch_is_skipped)
{
    log_in_to_nicehash();
    for (int twice = 0; twice < 2; twice++)
        ck_assert_has(notify_epoch("ethash", 3), "try -a ethash");
    ck_assert_has(notify_epoch("etchash", ETHASH_EPOCHS),
                  "skipped a job: its seed is that of no Etchash epoch");
    ck_assert_ptr_null(script.job);
}
END_TEST

START_TEST(only_its_name_confirms_nicehash)
{
    script_prepare("ethash");
    ck_assert_has(script_open(&nicehash_dialect), "','EthereumStratum/1.0.0']}");
    ck_assert_has(pool_says("{'id':1,'result':true}"),
                  "broken: the answer to mining.subscribe does not name");
    const struct algo *algo = script.settings.algo;
    struct pool_settings *pool = &script.settings.pools[0];
    ck_assert_ptr_eq(dialect_next(algo, pool, NULL), &ethproxy_dialect);
    ck_assert_ptr_eq(dialect_next(algo, pool, &ethproxy_dialect), &nicehash_dialect);
    ck_assert_ptr_null(dialect_next(algo, pool, &nicehash_dialect));
    pool->ethereum_dialect = ETHEREUM_PROXY;
    ck_assert_ptr_null(dialect_next(algo, pool, &ethproxy_dialect));
    pool->ethereum_dialect = ETHEREUM_NICEHASH;
    ck_assert_ptr_eq(dialect_next(algo, pool, NULL), &nicehash_dialect);
    ck_assert_ptr_eq(dialect_next(algo_find("scrypt"), pool, NULL), &bitcoin_dialect);
}
END_TEST

START_TEST(ethproxy_splits_the_worker_off_and_knows_a_job_by_its_shape)
{
    static const char *const pushes[] = {"'id':2,'result':[" WORK "]", "'id':0,'result':[" WORK ",'0x1f']",
                                         "'result':[" WORK ",'a1b2c3']",
                                         "'method':'mining.notify','params':['j'," WORK ",true]"};
    script_prepare("etchash");
    ck_assert_str_eq(script_open(&ethproxy_dialect),
                     "send {'id':1,'jsonrpc':'2.0','method':'eth_submitLogin',"
                     "'params':['wallet','x'],'worker':'rig'}\n");
    ck_assert_has(pool_says("{'id':1,'result':true}"),
                  "logged in\nsend {'id':2,'jsonrpc':'2.0','method':'eth_getWork'");
    for (size_t i = 0; i < COUNT_OF(pushes); i++)
        ck_assert_str_eq(pool_says("{%s}", pushes[i]), "job " HEADER "\n");
    ck_assert_str_eq(hex_of(script.job->target.bytes + 29, 3), "00ffff");
    struct share share = share_at((struct nonce_position){.position = 0x1234});
    ck_assert_has(miner_submits(&share), "'params':['0x0000000000001234','0x" HEADER "','0x000102");
    ck_assert_str_eq(pool_says("{'id':10,'result':false}"), "answer 10 rejected\n");
    ck_assert_has(pool_says("{'result':['0x" HEADER "','0x" HEX32("00") "','0x0']}"), "its target");

    memcpy(script.settings.pools[0].worker, "w", 2);
    ck_assert_has(script_open(&ethproxy_dialect), "'params':['wallet.rig','x'],'worker':'w'}");
}
END_TEST

START_TEST(ethproxy_cuts_only_what_plainly_is_wallet_and_worker)
{
    static const char *const cases[][2] = {
        {"me@example.com", "['me@example.com','x']}"},
        {"first.last@example.com", "['first.last@example.com','x']}"},
        {"wallet;pass.word", "['wallet;pass.word','x']}"},
        {"account.123456.rig", "['account.123456.rig','x']}"},
        {"0x" HEX16("ab") "01234567.rig/me@example.com", "01234567','x'],'worker':'rig/me@example.com'}"},
    };
    script_prepare("etchash");
    struct pool_settings *pool = &script.settings.pools[0];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        snprintf(pool->user, sizeof pool->user, "%s", cases[i][0]);
        ck_assert_has(script_open(&ethproxy_dialect), cases[i][1]);
    }
    *pool = (struct pool_settings){.user = "acct.123456", .user_is_whole = true};
    ck_assert_has(script_open(&ethproxy_dialect), "['acct.123456','x']}");
}
END_TEST

START_TEST(ethproxy_reports_the_rate_once_a_minute)
{
    script_prepare("etchash");
    script_open(&ethproxy_dialect);
    ethproxy_dialect.report_rate(script.state, 123456, 100);
    ck_assert_str_eq(script_events(), "");
    pool_says("{'id':1,'result':true}");
    ethproxy_dialect.report_rate(script.state, 123456, 100);
    ck_assert_has(script_events(), "'eth_submitHashrate','params':['0x1e240','0x" HEX32("00") "']");
    ck_assert_str_eq(pool_says("{'id':3,'error':{'code':-3,'message':'Method not found'}}"), "");
    ethproxy_dialect.report_rate(script.state, 255, 159);
    ck_assert_str_eq(script_events(), "");
    ethproxy_dialect.report_rate(script.state, 255, 160);
    ck_assert_has(script_events(), "['0xff',");
}
END_TEST

SUITE("stratum/ethereum", nicehash_sends_the_digits_after_the_extranonce, a_seed_of_no_epoch_is_skipped,
      only_its_name_confirms_nicehash, ethproxy_splits_the_worker_off_and_knows_a_job_by_its_shape,
      ethproxy_cuts_only_what_plainly_is_wallet_and_worker, ethproxy_reports_the_rate_once_a_minute)
