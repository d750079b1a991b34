#include "tests/stratum/script.h"

#define HASHES HEX32("11") "','" HEX32("22") "','" HEX32("33")

static const char *send_job(const char *tail)
{
    return pool_says("{'method':'mining.notify','params':['j','00000020','" HASHES
                     "','ca754661','b89c001e',true%s]}",
                     tail);
}

static const char *set_target(const char *target)
{
    return pool_says("{'method':'mining.set_target','params':['%s']}", target);
}

static void log_in(const char *algo)
{
    script_log_in(algo, &zcash_dialect, "[null,'DEface03']");
    set_target("07ff");
}

START_TEST(nothing_is_reversed_and_the_solution_has_its_size)
{
    static const char *const cases[][2] = {{"equihash96_5", "'44000102"},
                                           {"equihash192_7", "'fd9001000102"},
                                           {"equihash200_9", "'fd4005000102"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        log_in(cases[i][0]);
        ck_assert_has(send_job(",'ZcashPoW'"), "job j clean\n");
        ck_assert_str_eq(hex_of(script.job->puzzle.header, 108),
                         "00000020" HEX32("11") HEX32("22") HEX32("33") "ca754661b89c001e");
        struct share share = share_at((struct nonce_position){.position = 0x0102030405060708});
        const char *sent = miner_submits(&share);
        ck_assert_has(sent, "['wallet.rig','j','ca754661','0102030405060708" HEX16("00") "00000000',");
        ck_assert_has(sent, cases[i][1]);
    }
}
END_TEST

START_TEST(a_job_needs_its_nonce1_and_waits_for_its_target)
{
    script_prepare("equihash96_5");
    ck_assert_has(script_open(&zcash_dialect), "',null,'pool.example',3333]}");
    ck_assert_str_eq(send_job(""), "");
    pool_says("{'id':1,'result':['session','aa']}");
    ck_assert_str_eq(send_job(""), "");
    ck_assert_str_eq(pool_says("{'method':'mining.set_difficulty','params':[0]}"), "");
    ck_assert_str_eq(set_target("1ff"), "job j clean\n");
    ck_assert_str_eq(set_target("2ff"), "");
    ck_assert_has(set_target("0"), "warning: skipped mining.set_target");
    ck_assert_str_eq(hex_of(script.job->target.bytes + 29, 3), "0001ff");
    pool_says("{'method':'mining.set_extranonce','params':['bbcc',4]}");
    send_job("");
    ck_assert_str_eq(hex_of(script.job->target.bytes + 29, 3), "0002ff");
    ck_assert_str_eq(hex_of(script.job->puzzle.nonce, 3), "bbcc00");
}
END_TEST

START_TEST(the_pool_names_the_personalisation_unless_the_operator_does)
{
    static const char *const cases[][2] = {
        {",'144_5','BitcoinZ'", "BitcoinZ"},
        {",false,'BgoldPoW'", "BgoldPoW"},
        {",'ZERO_PoW'", "ZERO_PoW"},
        {",null,null", "ZERO_PoW"},
    };
    log_in("equihash144_5");
    ck_assert_has(send_job(""), "lacks: the pool names no personalisation");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_has(send_job(cases[i][0]), "job j");
        ck_assert_str_eq(script.job->puzzle.personal, cases[i][1]);
    }
    memcpy(script.settings.personal, "sngemPoW", PERSONAL_SIZE);
    ck_assert_has(send_job(",'144_5','BitcoinZ'"), "BitcoinZ, but --pers fixes sngemPoW\njob j");
    ck_assert_str_eq(script.job->puzzle.personal, "sngemPoW");
    log_in("equihash125_4");
    send_job(",null,null");
    ck_assert_str_eq(script.job->puzzle.personal, "ZelProof");
}
END_TEST

START_TEST(faults_are_named)
{
    log_in("equihash96_5");
    ck_assert_has(send_job(",'192_7','ZcashPoW'"), "it is for Equihash 192_7, and adit is mining 96_5");
    ck_assert_has(send_job(",'96_5','Zcash'"), "its personalisation 'Zcash' is not 8 bytes");
    ck_assert_has(pool_says("{'method':'mining.notify','params':['j','04000000','" HASHES "00']}"),
                  "its reserved field is not 64 hex digits");
    ck_assert_ptr_null(script.job);
    ck_assert_has(pool_says("{'method':'mining.set_extranonce','params':['" HEX32("00") "']}"),
                  "broken: the pool's nonce prefix of 64 hex digits leaves no room");
    ck_assert_has(pool_says("{'method':'mining.set_extranonce','params':['abc']}"), "odd number of digits");
}
END_TEST

SUITE("stratum/zcash", nothing_is_reversed_and_the_solution_has_its_size,
      a_job_needs_its_nonce1_and_waits_for_its_target,
      the_pool_names_the_personalisation_unless_the_operator_does, faults_are_named)
