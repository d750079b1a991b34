// What release 0.1.0's manual promised. tests/e2e/test_old_configs.py has its lines for mining.
#include <string.h>

#include "config/options.h"
#include "tests/config/reading.h"

#define EVERY_KEY " -c tests/config/version1/every-key.conf"

START_TEST(every_old_name_is_still_the_same_option)
{
    static const char *const names[] = {"algo a algorithm par",
                                        "pers personalisation personalization",
                                        "url o pool server",
                                        "user u wallet",
                                        "pass p password",
                                        "pass-file password-file",
                                        "worker w rig-id",
                                        "tls ssl",
                                        "proxy socks5",
                                        "devices d device cuda-devices",
                                        "temp-stop tstop templimit temp-limit temperature-limit",
                                        "temp-start tstart temperature-start",
                                        "api apiport api-port api-bind api-bind-http",
                                        "report-every shortstats report-interval print-time",
                                        "verbose v debug",
                                        "no-color no-colour nocolor nocolour",
                                        "config c",
                                        "help h",
                                        "version V"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct option_spec *option = option_find(names[i], strcspn(names[i], " "));
        ck_assert_msg(option, "%s", names[i]);
        for (const char *name = names[i]; (name = strchr(name, ' '));) {
            size_t length = strcspn(++name, " ");
            ck_assert_msg((length == 1 ? option_of_letter(*name) : option_find(name, length)) == option, "%s",
                          name);
        }
    }
}
END_TEST

START_TEST(the_other_commands_lines_mean_the_same)
{
    const struct config *config = accepted("bench -a equihash96_5 -d cpu --nonces 20 --json");
    ck_assert(config->nonces == 20 && config->json && config->devices->kind == CHOICE_CPU);
    ck_assert_str_eq(accepted("selftest -d cpu -a sha256d")->stratum.algo->name, "sha256d");
    config = accepted("shallenge alice -d cpu --seconds 2");
    ck_assert(strcmp(config->name, "alice") == 0 && config->seconds == 2);
    config = accepted("status --api 192.168.1.21:9477 --json");
    ck_assert(strcmp(config->api.host, "192.168.1.21") == 0 && config->api.port == 9477 && config->json);
    ck_assert_str_eq(accepted("dagsim --csv dag.csv")->dagsim.csv, "dag.csv");
    ck_assert_str_eq(accepted("devices --state-dir /var/lib/adit")->state_dir, "/var/lib/adit");
}
END_TEST

START_TEST(the_other_commands_find_their_keys_in_the_old_config)
{
    ck_assert_uint_eq(accepted("demo" EVERY_KEY)->shares, 3);
    ck_assert_uint_eq(accepted("status" EVERY_KEY)->api.port, 9500);
    ck_assert_uint_eq(accepted("bench --nonces 7" EVERY_KEY)->epoch, 1);
    ck_assert(accepted("shallenge x" EVERY_KEY)->seconds == 2);
    const struct config *config = accepted("verify" EVERY_KEY);
    ck_assert(config->header.size == 1 && config->nonce.size == 1 && config->has_solution);
    ck_assert_uint_eq(config->height, 1);
    config = accepted("dagsim -d 0" EVERY_KEY);
    ck_assert(config->dagsim.from_mib == 256 && config->dagsim.to_mib == 512);
    ck_assert(config->dagsim.step_mib == 128 && config->dagsim.chunk_mib == 64);
    ck_assert_str_eq(config->dagsim.csv, "tests/config/version1/dag.csv");
    ck_assert(!cards_are_tuned(accepted("tune apply" EVERY_KEY)));
}
END_TEST

SUITE("release 0.1.0", every_old_name_is_still_the_same_option, the_other_commands_lines_mean_the_same,
      the_other_commands_find_their_keys_in_the_old_config)
