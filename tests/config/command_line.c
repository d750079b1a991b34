#include <stdlib.h>
#include <string.h>

#include "tests/config/reading.h"

START_TEST(defaults_are_as_documented)
{
    const struct config *config = accepted(MINING);
    ck_assert(config->command == COMMAND_MINE && !config->command_named);
    ck_assert(config->stratum.connect_timeout == 10 && config->stratum.job_timeout == 180);
    ck_assert(config->stratum.submit_timeout == 30 && config->stratum.retry_primary == 60);
    ck_assert(config->report_every == 15 && config->gpu_timeout == 60);
    ck_assert(!*config->api.host && !config->device_count && !config->warning_count);
    ck_assert(!config->stratum.allow_redirect && !config->stratum.pools[0].no_extranonce_subscribe);
    ck_assert(accepted("--coin BEAM -o a:1 -u w")->stratum.job_timeout == 600);
    ck_assert(accepted("--coin BEAM -o a:1 -u w --job-timeout 180")->stratum.job_timeout == 180);
}
END_TEST

START_TEST(the_state_folder_is_the_services_or_the_users)
{
    unsetenv("STATE_DIRECTORY");
    setenv("HOME", "/home/me", true);
    setenv("XDG_STATE_HOME", "relative", true);
    ck_assert_str_eq(accepted(MINING)->state_dir, "/home/me/.local/state/adit");
    setenv("XDG_STATE_HOME", "/xdg", true);
    ck_assert_str_eq(accepted(MINING)->stratum.state_dir, "/xdg/adit");
    setenv("STATE_DIRECTORY", "/service", true);
    ck_assert_str_eq(accepted("devices")->state_dir, "/service");
}
END_TEST

START_TEST(a_hint_is_close_and_all_mistakes_are_listed)
{
    ck_assert_str_eq(refused(MINING "--ethstart 1", ""), "--ethstart: unknown option");
    ck_assert_str_eq(refused(MINING "-i 20", ""), "-i: unknown option");
    const char *text =
        refused("-a ethahs --usre w -o a:0 --temp-stop 500 --job-timeout soon --kernel 2 3", "6 mistakes");
    static const char *const parts[] = {"ethash?", "--user?", "65535", "'500'", "'soon'", "--kernel"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ck_assert_msg(strstr(text, parts[i]), "%s lacks %s", text, parts[i]);
    char many[512] = MINING, *end = strchr(many, '\0');
    for (int i = 0; i < 40; i++)
        end += sprintf(end, "--zzz%d ", i);
    refused(many, "(16) --zzz15: unknown option (and 24 more)");
}
END_TEST

START_TEST(other_miners_options_are_honoured)
{
    const struct config *config = accepted("--coin AUTO144_5 --pool a:1 --username w --no-strict-ssl");
    ck_assert_str_eq(config->stratum.algo->name, "equihash144_5");
    ck_assert(!*config->stratum.personal && !*config->coin && config->stratum.pools->tls.insecure);
    ck_assert_str_eq(config->stratum.pools->user, "w");
    ck_assert_str_eq(accepted("bench --coin auto192_7 --pers ZERO_PoW")->stratum.personal, "ZERO_PoW");
    const struct pool_settings *pools =
        accepted("--coin ETC -u w -o a:1 --ethstratum ETHPROXY -o stratum+tcp://b:1 --ethstratum ETHV1")
            ->stratum.pools;
    ck_assert(pools[0].ethereum_dialect == ETHEREUM_PROXY && pools[1].ethereum_dialect == ETHEREUM_NICEHASH);
    refused(MINING "--list-devices", "`adit devices`");
    refused(MINING "--dualmode ALEPHDUAL", "two coins");
}
END_TEST

START_TEST(status_takes_rigs_as_words)
{
    const struct config *config = accepted("status rig1 rig2:80 9500 http://[::1]:7/ --json");
    static const char *const expected[] = {"rig1:9477", "rig2:80", "127.0.0.1:9500", "[::1]:7"};
    ck_assert_uint_eq(config->rig_count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_str_eq(address_format((char[ADDRESS_TEXT_SIZE]){0}, &config->rigs[i]), expected[i]);
    refused("status rig1 rig2:0", "rig 2: the port must be");
    refused("status rig1 --api rig2:1", "cannot go with a list of rigs");
}
END_TEST

START_TEST(every_way_to_write_an_option_agrees)
{
    static const char *const ways[] = {"-w rig",       "-wrig",        "-w=rig",
                                       "--worker rig", "--worker=rig", "-worker rig",
                                       "--WORKER rig", "--rig_id rig", "-w old -w rig"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        ck_assert_str_eq(accepted(formatted(MINING "%s", ways[i]))->stratum.pools[0].worker, "rig");
    ck_assert_str_eq(accepted(MINING "-p c=BTG")->stratum.pools[0].password, "c=BTG");
    ck_assert_str_eq(accepted(MINING "-pd=8")->stratum.pools[0].password, "d=8");
    ck_assert_str_eq(accepted(MINING "-p -secret")->stratum.pools[0].password, "-secret");
    ck_assert_str_eq(accepted(MINING "--pass=-o")->stratum.pools[0].password, "-o");
}
END_TEST

START_TEST(a_switch_takes_a_value_or_none)
{
    static const char *const on[] = {"", " on", " 1", "=ON", "=true", " yes"}, *const off[] = {" off", " 0",
                                                                                               "=No"};
    for (size_t i = 0; i < COUNT_OF(on); i++)
        ck_assert(accepted(formatted(MINING "--tls%s -w r", on[i]))->stratum.pools[0].tls.enabled);
    for (size_t i = 0; i < COUNT_OF(off); i++)
        ck_assert(!accepted(formatted(MINING "--verbose%s", off[i]))->verbose);
    ck_assert(accepted(MINING "--extranonce-subscribe off")->stratum.pools[0].no_extranonce_subscribe);
    refused(MINING "--tls=maybe", "--tls: 'maybe' is neither on nor off");
}
END_TEST

START_TEST(a_mistake_gets_its_place_and_the_nearest_spelling)
{
    static const char *const cases[][2] = {
        {MINING "--usre w", "--usre: unknown option; did you mean --user?"},
        {MINING "--report 5", "did you mean --report-every?"},
        {MINING "--sever a:1", "did you mean --url?"},
        {MINING "-P a:1", "-P: unknown option; did you mean -o"},
        {MINING "\u2013pass x", "long dash"},
        {"\u2014coin BEAM", "long dash"},
        {"bench --coin FLUX", "unknown coin 'FLUX'; `adit --help` lists them"},
        {"bnech", "bnech: unknown command; did you mean bench?"},
        {"-a beamhash3 bench", "bench: the command must be the first argument"},
        {"bench -a ethahs", "-a: unknown algorithm 'ethahs'; did you mean ethash?"},
        {"bench -a etc", "did you mean --coin etc?"},
        {"bench --coin BTGG", "did you mean BTG?"},
        {"bench -a scrypt -o a:1", "-o: not an option of `adit bench`"},
        {"-a scrypt -u w -o stratum+tpc://a:1", "did you mean stratum+tcp?"},
        {"-a scrypt -o a:1 -u -p x", "-u: needs a value"},
        {"-a scrypt -o a:1 -u", "-u: needs a value"},
        {"-a scrypt -o a:1 -u ''", "-u: is empty"},
        {"-a scrypt -u w a:1", "takes one value"},
        {"-a scrypt -u w -p a.example.com:1010", "-p looks like one; here it is the password"},
        {"-c BEAM -o a:1 -u w", "did you mean --coin BEAM?"},
        {"-o a:1 -u w", "no algorithm was given"},
        {"", "no pool was given"},
        {"-a shallenge -o a:1 -u w", "has no pools"},
        {MINING "--log-format xml", "is not text or json"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refused(cases[i][0], cases[i][1]);
}
END_TEST

START_TEST(numbers_are_whole_and_in_range)
{
    static const char *const bad[] = {
        "-1", "0", "1x", "''", "0x10", "1e3", "nan", "inf", "1,5", ".", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        refused(formatted(MINING "--max-memory %s", bad[i]), "is not a whole number from 1 to");
        refused(formatted(MINING "--job-timeout %s", bad[i]), "is not a number of seconds");
    }
    ck_assert(accepted(MINING "--job-timeout 0.25")->stratum.job_timeout == 0.25);
    ck_assert_uint_eq(accepted(MINING "--max-memory 0100")->max_memory_mib, 100);
}
END_TEST

START_TEST(foreign_options_are_skipped_only_where_harmless)
{
    const struct config *config = accepted("--pec --telemetry=0 --color 0 " MINING "--gpu-line");
    ck_assert_uint_eq(config->warning_count, 4);
    ck_assert_ptr_nonnull(strstr(config->warnings[3], "--gpu-line: skipped"));
    refused(MINING "--tmode edge", "unknown option");
    refused(MINING "--donate-level 1", "unknown option");
}
END_TEST

START_TEST(the_endpoint_stays_on_loopback_unless_told)
{
    static const char *const local[] = {"on", "9477", "localhost:9477", "http://127.0.0.1:9477/"};
    for (size_t i = 0; i < COUNT_OF(local); i++) {
        const struct config *config = accepted(formatted(MINING "--api %s", local[i]));
        ck_assert_str_eq(config->api.host, "127.0.0.1");
        ck_assert(config->api.port == 9477 && !config->warning_count);
    }
    ck_assert(!*accepted(MINING "--api on --api off")->api.host);
    ck_assert_uint_eq(accepted(MINING "--api [::1]:1")->warning_count, 0);
    ck_assert_ptr_nonnull(
        strstr(accepted(MINING "--api 0.0.0.0:1")->warnings[0], "whoever can reach 0.0.0.0"));
    refused(MINING "--api rig7:1", "'rig7' is not an IP address");
    refused(MINING "--api 127.0.0.1", "takes ADDRESS:PORT");
    refused(MINING "--api 70000", "from 1 to 65535");
    ck_assert_str_eq(accepted("status --api rig7:1")->api.host, "rig7");
    ck_assert_uint_eq(accepted("status")->api.port, 9477);
}
END_TEST

START_TEST(algorithm_coin_and_personalisation_combine)
{
    ck_assert(accepted("bench -a BeamHash")->stratum.follows_height);
    ck_assert(!accepted("bench -a beamhash2 --coin beam")->stratum.follows_height);
    ck_assert_str_eq(accepted("bench --coin zer")->stratum.personal, "ZERO_PoW");
    ck_assert_str_eq(accepted("bench --coin zero")->coin, "ZER");
    ck_assert_str_eq(accepted("bench --pers AUTO --coin zer")->stratum.personal, "");
    ck_assert_str_eq(accepted("bench -a 144,5")->stratum.personal, "");
    ck_assert_ptr_nonnull(strstr(accepted("bench -a 144,5 --pers bgoldpow")->warnings[0], "mean BgoldPoW?"));
    refused("bench -a 144,5 --pers Bgold", "--pers: 'Bgold' has 5 bytes");
    refused("bench -a scrypt --pers BgoldPoW", "scrypt has no personalisation");
    refused("bench -a 192,7 --coin BTG", "Bitcoin Gold is mined with equihash144_5, but -a is equihash192_7");
    refused("solve -a 144,5 --header 00 --nonce 00",
            "BgoldPoW for Bitcoin Gold (BTG), BitcoinZ for BitcoinZ");
    refused("verify -a 192,7 --pers auto --header 00 --nonce 00", "ZERO_PoW for Zero (ZER)");
}
END_TEST

START_TEST(each_command_gets_what_it_needs)
{
    const struct config *config = accepted("verify -a ethash --header 0xAb01 --nonce '' --height 0");
    ck_assert_mem_eq(config->header.bytes, "\xab\x01", 2);
    ck_assert(config->header.size == 2 && config->has_height && !config->has_solution);
    refused("verify -a ethash --header 00", "needs --header and --nonce");
    refused("verify -a ethash --header 0 --nonce 00", "--header: takes hex digits");
    refused(formatted("verify -a ethash --header 00 --nonce %s", long_text(130)), "longer than 64 bytes");
    refused("solve -a beam --header 00 --nonce 00 -d 0,1", "takes one device");
    ck_assert(accepted("bench -a etchash --epoch 0")->has_epoch);
    refused("bench -a etchash --epoch 2048", "from 0 to 2047");
    refused("bench -a scrypt --epoch 1", "has no epochs");
    ck_assert_uint_eq(accepted("bench -a autolykos2 --height 1945600")->height, 1945600);
    refused("bench -a kawpow --height 15360000", "past the last that adit accepts for KawPow, 15359999");
    refused("bench -a kawpow --height 1 --epoch 1", "give one of them");
    refused("bench -a scrypt --height 1", "does not depend on the height");
    refused("bench -a scrypt --seconds 1 --nonces 1", "give one of them");
    refused("dagsim --from 512 --to 256", "--from: is larger than --to");
    ck_assert_str_eq(accepted("shallenge --json -d 0 42")->name, "42");
    ck_assert_str_eq(accepted("shallenge -- -x")->name, "-x");
    ck_assert_str_eq(accepted("shallenge x")->stratum.algo->name, "shallenge");
    refused("shallenge a/b", "1 to 32 of a-z");
    refused("shallenge", "needs a name");
    ck_assert(accepted("selftest --gpu-timeout 600")->gpu_timeout == 600);
    ck_assert(accepted("solve -a scrypt --header 00 --nonce 00 --gpu-timeout 600")->gpu_timeout == 600);
    ck_assert_ptr_null(accepted("demo")->stratum.algo);
    ck_assert(accepted("bench --nonsense -c missing --help")->help && accepted("--version")->version);
    ck_assert(accepted("help verify")->command == COMMAND_VERIFY);
}
END_TEST

START_TEST(passwords_leave_the_process_list)
{
    static const char *const cases[][2] = {
        {"adit", "adit"},
        {"--unknown", "--unknown"},
        {"-p", "-p"},
        {"one", "***"},
        {"-ptwo", "-p***"},
        {"--PASSWORD=3", "--PASSWORD=*"},
        {"--key=4", "--key=*"},
        {"-u", "-u"},
        {"w.rig;five", "w.rig;****"},
        {"--url=ssl://w:s@x@h:1", "--url=ssl://w:***@h:1"},
        {"--proxy", "--proxy"},
        {"u:seven@h:1", "u:*****@h:1"},
        {"-ow@h:1", "-ow@h:1"},
        {"--pass-file=f", "--pass-file=f"},
        {"-p", "-p"},
    };
    char texts[COUNT_OF(cases)][32], *argv[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        snprintf(argv[i] = texts[i], sizeof texts[i], "%s", cases[i][0]);
    char **copy = config_hide_passwords(COUNT_OF(cases), argv);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_str_eq(copy[i], cases[i][0]);
        ck_assert_str_eq(argv[i], cases[i][1]);
    }
    ck_assert_ptr_null(copy[COUNT_OF(cases)]);
    free(copy);
}
END_TEST

START_TEST(no_message_quotes_a_password)
{
    static const char *const lines[] = {
        MINING "--pas=hunter2",
        MINING "-p my hunter2",
        MINING "-o ftp://u:hunter2@h:1",
        MINING "-o u:hunter2@h",
        MINING "-o u:hunter2",
        MINING "-o u:hunter2%zz@h:1",
        MINING "--proxy u:hunter2@h",
        MINING "-v u:hunter2@h:1",
        "u:hunter2@h:1",
        "-a scrypt -p hunter2:1",
        "bench -a scrypt -phunter2",
        MINING "--pas my hunter2",
        MINING "-p my own hunter2",
        MINING "-o u.v:12/hunter2@h:1",
        "-a scrypt -u w -p hunter2 -o a:1 -p hunter2b -o b:1",
        "-a scrypt -u w;hunter2 -o a:1 -u v;hunter2 -o b:1",
        MINING "-o u:hunter2@h:1 -p hunter2b",
        MINING "-p hunter2\t",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ck_assert_ptr_null(strstr(refused(lines[i], ""), "hunter2"));
    char shown[SHOWN_USER_SIZE];
    ck_assert_str_eq(config_shown_user(accepted(NO_USER "-u w.rig;hunter2"), 0, shown), "w.rig;***");
    ck_assert_str_eq(config_shown_user(accepted("-o a:1 --key hunter2 -o b:1"), 1, shown), "***");
}
END_TEST

SUITE("command line", defaults_are_as_documented, every_way_to_write_an_option_agrees,
      a_switch_takes_a_value_or_none, a_mistake_gets_its_place_and_the_nearest_spelling,
      numbers_are_whole_and_in_range, foreign_options_are_skipped_only_where_harmless,
      the_state_folder_is_the_services_or_the_users, a_hint_is_close_and_all_mistakes_are_listed,
      other_miners_options_are_honoured, status_takes_rigs_as_words,
      the_endpoint_stays_on_loopback_unless_told, algorithm_coin_and_personalisation_combine,
      each_command_gets_what_it_needs, passwords_leave_the_process_list, no_message_quotes_a_password)
