#include "gpu/pow/ethash.h"
#include "tests/stratum/script.h"

#define HEADER HEX32("5a")

static const char *notify(unsigned epoch, const char *tail)
{
    uint8_t seed[32];
    ethash_seed(script.settings.algo, epoch, seed);
    return pool_says("{'method':'mining.notify','params':['j','0x" HEADER "','%s',%s]}", hex_of(seed, 32),
                     tail);
}

START_TEST(a_share_has_the_whole_nonce_and_the_mix_hash)
{
    script_log_in("kawpow", &kawpow_dialect, "[null,'12c243']");
    pool_says("{'method':'mining.set_target','params':['01']}");
    ck_assert_str_eq(notify(35, "'ff" HEX16("00") HEX16("0") "000000',true,262523,'1b00c7e9'"),
                     "job j clean\n");
    ck_assert(script.job->puzzle.height == 262523 && script.job->height == 262523);
    ck_assert_double_eq_tol(script.job->difficulty, 1, 1e-9);
    struct share share = share_at((struct nonce_position){.position = 0x33eb959b});
    ck_assert_str_eq(
        miner_submits(&share),
        "send {'id':10,'method':'mining.submit','params':['wallet.rig','j','0x12c2430033eb959b','0x" HEADER
        "','0x000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f']}\n");
    share.hash = target_from_bits(0x1b00c7e9);
    ck_assert_has(miner_submits(&share), "block: a share is also a block");
}
END_TEST

START_TEST(the_seed_gives_the_epoch_and_the_height_the_period)
{
    script_log_in("firopow", &kawpow_dialect, "[null,'']");
    ck_assert_str_eq(notify(7, "'0xffff',false,1319805"), "job j\n");
    ck_assert_uint_eq(script.job->puzzle.epoch, 7);
    ck_assert_uint_eq(puzzle_period(&script.job->puzzle), 1319805);
}
END_TEST

START_TEST(bad_input_is_skipped_with_its_cause)
{
    static const char *const cases[][2] = {
        {"'ffff',true", "it has no height"},
        {"'ffff',true,null,'1b00c7e9'", "it has no height"},
        {"'ffff',true,'1b00c7e9'", "its height is not a whole number"},
        {"'ffff',true,-1", "its height is not a whole number"},
        {"'ffff',true,7.5", "its height is not a whole number"},
        {"'ffff',true,15360000", "past the last that adit accepts for KawPow, 15359999"},
        {"'easy',true,1", "its target is not a number"},
        {"'0',true,1", "its target is not a number"},
        {"65535,true,1", "its target is not a number"},
    };
    script_log_in("kawpow", &kawpow_dialect, "[null,'ab']");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_has(notify(0, cases[i][0]), cases[i][1]);
    ck_assert_has(notify(ETHASH_EPOCHS, "'ffff',true,1"), "its seed is that of no KawPow epoch below 2048");
    ck_assert_ptr_null(script.job);
    ck_assert_has(pool_says("{'method':'mining.set_extranonce','params':['" HEX16("a") "']}"),
                  "warning: skipped mining.set_extranonce: the pool's nonce prefix of 16");
    ck_assert_str_eq(notify(0, "'ffff',true,1.0"), "job j clean\n");
    ck_assert_uint_eq(script.job->prefix_digits, 2);
    script_open(&kawpow_dialect);
    ck_assert_has(pool_says("{'id':1,'result':[null,'" HEX16("a") "']}"), "leaves no room");
}
END_TEST

SUITE("stratum/kawpow", a_share_has_the_whole_nonce_and_the_mix_hash,
      the_seed_gives_the_epoch_and_the_height_the_period, bad_input_is_skipped_with_its_cause)
