#include "gpu/pow/bitcoin.h"

#include "tests/stratum/script.h"

static const char *notify(const char *coinbase, const char *branches)
{
    return pool_says(
        "{'method':'mining.notify','params':['a b','" HEX32("00") "',%s,%s,'20000000','1d00ffff',"
                                                                  "'504e86b9',true]}",
        coinbase, branches);
}

static const char *send_job(void)
{
    return notify("'01','02'", "[]");
}

// The worked example of Slush's announcement of Stratum, which solved a testnet block in 2012.
START_TEST(a_real_exchange_is_reproduced)
{
    script_log_in("sha256d", &bitcoin_dialect, "[[['mining.notify','ae68']],'08000002',4]");
    ck_assert_str_eq(
        pool_says("{'method':'mining.notify','params':['bf',"
                  "'4d16b6f85af6e2198f44ae2a6de67f78487ae5611b77c6c0440b921e00000000',"
                  "'0100000001" HEX32("00") "ffffffff20020862062f503253482f04b8864e5008',"
                                            "'072f736c7573682f000000000100f2052a010000001976a914d23fcdf86f7e7"
                                            "56a64a7a9688ef9903327048ed9"
                                            "88ac00000000',[],'00000002','1c2ac4af','504e86b9',false]}"),
        "job bf\n");
    struct share share =
        share_at((struct nonce_position){.position = 0x1b2957c02, .ntime_offset = 0xed - 0xb9});
    ck_assert_int_eq(sha256d_verify(&share.proof, &share.hash), FLAW_NONE);
    ck_assert_str_eq(
        miner_submits(&share),
        "send {'id':10,'method':'mining.submit','params':['wallet.rig','bf','00000001','504e86ed',"
        "'b2957c02']}\nblock: a share is also a block: its proof-of-work hash is "
        "000000002076870fe65a2b6eeed84fa892c0db924f1482243a6247d931dcab32\n");
}
END_TEST

START_TEST(momentum_sends_its_birthdays)
{
    script_log_in("momentum", &bitcoin_dialect, "[[],'',2]");
    send_job();
    struct share share = share_at((struct nonce_position){.position = 0x102000000ff});
    ck_assert_has(miner_submits(&share), "'a b','0102','504e86b9','000000ff','03020100','07060504']}\n");
}
END_TEST

START_TEST(changes_hold_from_the_next_job)
{
    script_log_in("scrypt", &bitcoin_dialect, "[[],'aa',4]");
    ck_assert_str_eq(send_job(), "job a b clean\n");
    ck_assert_str_eq(pool_says("{'method':'mining.set_difficulty','params':[0.25]}"), "");
    ck_assert_str_eq(pool_says("{'method':'mining.set_extranonce','params':['bbcc',1]}"), "");
    ck_assert_double_eq(script.job->difficulty, 1);
    ck_assert_str_eq(hex_of(script.job->coinbase.bytes, script.job->coinbase.size), "01aa0000000002");
    send_job();
    ck_assert_double_eq_tol(target_work(&script.job->target), 16384.25, 0.001);
    ck_assert_str_eq(hex_of(script.job->coinbase.bytes, script.job->coinbase.size), "01bbcc0002");
}
END_TEST

START_TEST(bad_values_are_skipped_and_the_old_ones_stay)
{
    static const char *const difficulties[] = {"0", "-1", "1e-300", "1e300", "null", "'nan'", "[]"};
    static const char *const extranonces[] = {"'aa',-1", "'aa',33", "'aa',1.5", "'aa'",
                                              "'a',4",   "'zz',4",  "7,4"};
    script_log_in("sha256d", &bitcoin_dialect, "[[],'0800',4]");
    pool_says("{'method':'mining.set_difficulty','params':[8]}");
    for (size_t i = 0; i < COUNT_OF(difficulties); i++)
        ck_assert_has(pool_says("{'method':'mining.set_difficulty','params':[%s]}", difficulties[i]),
                      "warning: skipped the difficulty");
    for (size_t i = 0; i < COUNT_OF(extranonces); i++)
        ck_assert_has(pool_says("{'method':'mining.set_extranonce','params':[%s]}", extranonces[i]),
                      "warning: skipped mining.set_extranonce");
    ck_assert_has(notify("'012','02'", "[]"), "its coinbase is not whole bytes of hex");
    ck_assert_has(notify("'01','0g'", "[]"), "its coinbase is not whole bytes of hex");
    ck_assert_has(notify("'01',null", "[]"), "it has no coinbase");
    ck_assert_has(notify("'01','02'", "['00']"), "its merkle branch is not 64 hex digits");
    ck_assert_has(notify("'01','02'", "[" HEX32("0,") "0]"), "not a list of up to 32");
    ck_assert_ptr_null(script.job);
    send_job();
    ck_assert_double_eq(script.job->difficulty, 8);
    ck_assert_str_eq(hex_of(script.job->coinbase.bytes, script.job->coinbase.size), "0108000000000002");
}
END_TEST

SUITE("stratum/bitcoin", a_real_exchange_is_reproduced, momentum_sends_its_birthdays,
      changes_hold_from_the_next_job, bad_values_are_skipped_and_the_old_ones_stay)
