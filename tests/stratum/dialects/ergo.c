#include "tests/stratum/script.h"

// A share's target that was recorded at NiceHash, and one of the size of the network's: 2^209 + 12345.
#define SHARE_TARGET "196191854579908014677391850973275349178466701088389475976009051209340"
#define NETWORK_TARGET "822752278660603021077484591278675252491367932816789931674316857"

static const char *notify_with(const char *height, const char *target)
{
    return pool_says("{'method':'mining.notify','params':['j',%s,'" HEX32("5a") "','','',2,'%s','',true]}",
                     height, target);
}

// Returns the highest hash that the job takes.
static const char *target_of(const char *target)
{
    ck_assert_str_eq(notify_with("1415098", target), "job j clean\n");
    return hex_of(&script.job->target, 32);
}

static const char *set_difficulty(const char *difficulty)
{
    return pool_says("{'method':'mining.set_difficulty','params':[%s]}", difficulty);
}

static void log_in(void)
{
    script_log_in("autolykos2", &ergo_dialect, "[[['mining.notify','s']],'996e',6]");
}

START_TEST(a_share_is_cut_by_the_extranonce_of_its_own_job)
{
    log_in();
    target_of(SHARE_TARGET);
    ck_assert_uint_eq(script.job->puzzle.height, 1415098);
    struct share share = share_at((struct nonce_position){.position = 0xc602ccf7});
    pool_says("{'method':'mining.set_extranonce','params':['01020304',4]}");
    ck_assert_str_eq(miner_submits(&share),
                     "send {'id':10,'method':'mining.submit','params':['wallet.rig','j',"
                     "'0000c602ccf7','undefined','996e0000c602ccf7']}\n");
    target_of(SHARE_TARGET);
    ck_assert_uint_eq(job_last_position(script.job), UINT32_MAX);
}
END_TEST

START_TEST(the_difficulty_multiplies_only_the_networks_target)
{
    static const char *const cases[][3] = {
        {"1", SHARE_TARGET, "0000000746f3fad821f0e379f555b6d42c8b42760e60f083f26f866d1c0efe7b"},
        {"590193104.7", SHARE_TARGET, "0000000746f3fad821f0e379f555b6d42c8b42760e60f083f26f866d1c0efe7b"},
        {"8796093022207", NETWORK_TARGET, "0ffffffffffe0000000000000000000000000000000000000181c7ffffffcfc6"},
        {"0.375", NETWORK_TARGET, "000000000000c000000000000000000000000000000000000000000000001214"},
        {"1e30", NETWORK_TARGET, HEX32("ff")},
        {"1", "115792089237316195423570985008687907853269984665640564039457584007913129639937", HEX32("ff")},
    };
    log_in();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_str_eq(set_difficulty(cases[i][0]), "");
        ck_assert_str_eq(target_of(cases[i][1]), cases[i][2]);
    }
}
END_TEST

START_TEST(a_job_ahead_of_its_difficulty_is_given_again)
{
    log_in();
    ck_assert_str_eq(target_of(NETWORK_TARGET),
                     "0000000000020000000000000000000000000000000000000000000000003038");
    ck_assert_str_eq(set_difficulty("256"), "job j\n");
    ck_assert_str_eq(hex_of(&script.job->target, 32),
                     "00000000020000000000000000000000000000000000000000000000003038ff");
    ck_assert_str_eq(set_difficulty("512"), "");
    struct share share = share_at((struct nonce_position){0});
    share.hash = target_from_work(0x1p48);
    ck_assert_has(miner_submits(&share), "block: a share is also a block");
}
END_TEST

START_TEST(bad_input_is_skipped_with_its_cause)
{
    static const char *const targets[] = {"", "000", "-5", "1e60", "12 ", "ff", SHARE_TARGET "0000000000"};
    log_in();
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        ck_assert_has(notify_with("1", targets[i]), "skipped a job: its target is not a number");
    ck_assert_has(notify_with("null", SHARE_TARGET), "skipped a job: it has no height");
    ck_assert_has(notify_with("2147483648", SHARE_TARGET), "past the last that adit accepts");
    ck_assert_has(pool_says("{'method':'mining.set_extranonce','params':['" HEX16("a") "',0]}"),
                  "leaves no room");
    ck_assert_ptr_null(script.job);
}
END_TEST

SUITE("stratum/ergo", a_share_is_cut_by_the_extranonce_of_its_own_job,
      the_difficulty_multiplies_only_the_networks_target, a_job_ahead_of_its_difficulty_is_given_again,
      bad_input_is_skipped_with_its_cause)
