#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/config/reading.h"

#define FINGERPRINT "00112233445566778899aabbccddeeff00112233445566778899AABBCCDDEEFF"

static const struct pool_settings *pools_of(const char *line)
{
    return accepted(line)->stratum.pools;
}

START_TEST(options_belong_to_the_pool_before_them)
{
    const struct pool_settings *pools =
        pools_of("-a scrypt -w all --proxy p:9 --port 7 -o a:1 -u first -p one --tls -o b -w own --proxy off "
                 "-o third:three@c:3");
    ck_assert(pools[0].tls.enabled && !pools[1].tls.enabled);
    ck_assert(pools[0].address.port == 1 && pools[1].address.port == 7);
    ck_assert_str_eq(pools[1].user, "first");
    ck_assert_str_eq(pools[1].password, "");
    ck_assert_str_eq(pools[1].worker, "own");
    ck_assert_str_eq(pools[1].proxy.address.host, "");
    ck_assert_str_eq(pools[2].user, "third");
    ck_assert_str_eq(pools[2].password, "three");
    ck_assert_str_eq(pools[2].worker, "all");
    ck_assert_uint_eq(pools[2].proxy.address.port, 9);
    refused("-a scrypt -o a:1 -o b:1 -u w", "-o: a has no user");
    refused("-a scrypt -u w -o a", "the port is missing");
}
END_TEST

START_TEST(a_user_is_kept_byte_for_byte)
{
    static const char *const users[] = {"w.rig", "w/rig", "COIN:w.rig#code", "w.rig;pw",
                                        "a@b.c", "5%25",  "r\xc3\xafg"};
    for (size_t i = 0; i < COUNT_OF(users); i++)
        ck_assert_str_eq(pools_of(formatted(NO_USER "-u %s", users[i]))->user, users[i]);
    ck_assert_uint_eq(strlen(pools_of(formatted(NO_USER "-u %s", long_text(1023)))->user), 1023);
    refused(formatted(NO_USER "-u %s", long_text(1024)), "-u: is longer than 1023 bytes");
    refused(NO_USER "-u r\xefg", "UTF-8 text is expected");
    refused(NO_USER "-u w\r", "control character");
}
END_TEST

START_TEST(tls_follows_scheme_option_and_algorithm)
{
    static const struct {
        const char *line;
        bool tls;
    } cases[] = {
        {"-a beam -o a:1", true},
        {"-a beamhash1 -o a:1", true},
        {"-a beam -o a:1 --tls off", false},
        {"-a beam -o stratum+tcp://a:1", false},
        {"-a scrypt -o a:1", false},
        {"-a scrypt -o TLS://a:1", true},
        {"-a scrypt -o stratum+tcp://a:1 --tls", true},
        {"-a scrypt --tls off -o stratum+ssl://a:1", true},
        {"-a scrypt -o a:1 --tls-insecure", true},
        {"-a scrypt -o a:1 --tls-fingerprint " FINGERPRINT, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(pools_of(formatted("-u w %s", cases[i].line))->tls.enabled == cases[i].tls, "%s",
                      cases[i].line);
    refused("-a scrypt -u w -o ssl://a:1 --tls off", "the URL's scheme asks for TLS");
    ck_assert_uint_eq(accepted(MINING "--tls off --tls-ca ca.pem")->warning_count, 1);
}
END_TEST

START_TEST(a_fingerprint_beats_trusting_all)
{
    const struct tls_settings *tls =
        &pools_of(MINING "--tls-fingerprint " FINGERPRINT " --tls-insecure")->tls;
    ck_assert(tls->pinned && !tls->insecure && tls->fingerprint[1] == 0x11 && tls->fingerprint[31] == 0xff);
    ck_assert(pools_of(MINING "--tls-fingerprint sha256:00:11:2233445566778899aabbccddeeff"
                              "00112233445566778899aabbccddee:ff")
                  ->tls.pinned);
    refused(MINING "--tls-fingerprint " FINGERPRINT "00", "64 hex digits");
    refused(MINING "--tls-fingerprint 0011", "64 hex digits");
    refused(MINING "--tls-fingerprint ''", "64 hex digits");
}
END_TEST

START_TEST(a_pools_own_trust_replaces_the_default)
{
    const struct pool_settings *pools = pools_of("--tls-insecure " MINING "--tls-ca ca.pem -o b:2");
    ck_assert(!pools[0].tls.insecure && *pools[0].tls.ca_file && pools[1].tls.insecure);
    pools = pools_of("--tls-fingerprint " FINGERPRINT " " MINING "--tls-insecure -o b:2 --tls-insecure off");
    ck_assert(pools[0].tls.insecure && !pools[0].tls.pinned && pools[1].tls.pinned);
}
END_TEST

START_TEST(the_scheme_picks_ethereums_dialect)
{
    static const struct {
        const char *stem;
        enum ethereum_dialect dialect;
    } stems[] = {{"stratum", ETHEREUM_DETECT},      {"stratum1", ETHEREUM_PROXY},
                 {"ethproxy", ETHEREUM_PROXY},      {"stratum2", ETHEREUM_NICEHASH},
                 {"ethstratum", ETHEREUM_NICEHASH}, {"NiceHash", ETHEREUM_NICEHASH}};
    static const char *const transports[] = {"tcp", "ssl", "TLS", "tls12"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        for (size_t transport = 0; transport < COUNT_OF(transports); transport++) {
            const struct pool_settings *pool =
                pools_of(formatted("-a ethash -u w -o %s+%s://a:1", stems[i].stem, transports[transport]));
            ck_assert(pool->ethereum_dialect == stems[i].dialect && pool->tls.enabled == (transport > 0));
        }
    ck_assert(pools_of("-a ethash -u w -o stratums://a:1")->tls.enabled);
    refused("-a sha256d -u w -o stratum2+tcp://a:1", "no Stratum V2");
}
END_TEST

START_TEST(a_proxy_is_socks5_or_refused)
{
    const struct proxy_settings *proxy = &pools_of(MINING "--proxy socks5://me:p%40ss@[::1]:1080")->proxy;
    ck_assert_str_eq(proxy->address.host, "::1");
    ck_assert_str_eq(proxy->password, "p@ss");
    refused(MINING "--proxy http://p:3128", "must speak SOCKS5");
    refused(MINING "--proxy ''", "the host is missing");
    refused(formatted(MINING "--proxy me:%s@p:1", long_text(256)), "the login is longer than 255 bytes");
}
END_TEST

START_TEST(a_password_comes_from_a_file_or_a_credential)
{
    write_file("secret", "\xef\xbb\xbf two words \r\n\r\n");
    ck_assert_str_eq(pools_of(MINING "--pass-file secret")->password, " two words ");
    write_file("lines", "one\ntwo\n");
    refused(MINING "--pass-file lines", "lines: holds a tab, a line break");
    write_file("empty", "\n");
    refused(MINING "--pass-file empty", "empty: is empty");
    refused(MINING "--pass-file absent", "cannot read absent: No such file");
    refused(MINING "--pass-file /dev/zero", "is larger than");

    unsetenv("CREDENTIALS_DIRECTORY");
    refused(MINING "--pass-credential secret", "LoadCredential=secret:FILE");
    ck_assert_uint_eq(accepted("check-config " MINING "--pass-credential secret")->warning_count, 1);
    setenv("CREDENTIALS_DIRECTORY", ".", true);
    ck_assert_str_eq(pools_of(MINING "--pass-credential secret")->password, " two words ");
    refused(MINING "--pass-credential etc/secret", "for a path, use pass-file");
}
END_TEST

START_TEST(the_worker_goes_with_the_user)
{
    const struct pool_settings *pools = pools_of(MINING "-w rig -p x -o b:1 -o c:1 -w own -o d:1 -u other");
    static const char *const workers[] = {"rig", "rig", "own", ""};
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        ck_assert_str_eq(pools[i].worker, workers[i]);
    ck_assert_str_eq(pools[1].password, "");
    write_file("f", "algo = scrypt\n[pool]\nurl = a:1\nuser = w\nworker = rig\n");
    ck_assert_str_eq(pools_of("-c f -o b:1")->worker, "rig");
}
END_TEST

START_TEST(an_encoded_dot_sets_off_no_worker)
{
    static const struct {
        const char *login, *user, *worker;
        bool is_whole;
    } cases[] = {
        {"acct%2e123456.rig:x", "acct.123456", "rig", true},
        {"acct%2E123456", "acct.123456", "", true},
        {"me%40example%2ecom.rig", "me@example.com", "rig", true},
        {"a%2eb%40example.com", "a.b@example.com", "", true},
        {"me%40example.com", "me@example.com", "", false},
        {"w.rig:p%2ew", "w.rig", "", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct pool_settings *pools =
            pools_of(formatted("-a ethash -o stratum1+tcp://%s@a:1 -o b:1", cases[i].login));
        for (int pool = 0; pool < 2; pool++) {
            ck_assert_str_eq(pools[pool].user, cases[i].user);
            ck_assert_str_eq(pools[pool].worker, cases[i].worker);
            ck_assert(pools[pool].user_is_whole == cases[i].is_whole);
        }
    }
}
END_TEST

START_TEST(a_pasted_login_names_its_stray_character)
{
    static const char *const cases[][2] = {
        {"-u \u201cwallet\u201d", "-u: character 1 is U+201C, a smart quote"},
        {"-u wallet\u00a0", "character 7 is U+00A0, a no-break space"},
        {"-u wal\u200blet", "U+200B, a zero-width space"},
        {"--key \ufeffk", "U+FEFF"},
        {"-u 0x12\u202634", "an ellipsis"},
        {"-u 0\u00d712", "U+00D7"},
        {"-u w -w rig\u20131", "U+2013"},
        {"-u w -o w%E2%80%8E@b:1", "U+200E"},
        {"-u w -o b:1\u200b", "U+200B"},
        {"-u w -p \u201cx\u201d", "U+201C"},
        {"-u w\u00a0-p\u00a0x", "U+00A0"},
        {"-u wallet~", "ends with a space"},
        {"-u \"wallet\"", "has quotes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refused(formatted(NO_USER "%s", cases[i][0]), cases[i][1]);
    ck_assert_str_eq(pools_of(MINING "-w g\u00e5rd-\u77ff\u673a")->worker, "g\u00e5rd-\u77ff\u673a");
}
END_TEST

START_TEST(the_host_name_is_filled_in)
{
    char host[256];
    gethostname(host, sizeof host);
    host[strcspn(host, ".")] = '\0';
    const struct pool_settings *pools =
        pools_of(NO_USER "-u w.%HOSTNAME% -w %HOSTNAME%-%hostname% -p %HOSTNAME% -o v%2f%HOSTNAME%@b:1");
    ck_assert_str_eq(pools[0].user, formatted("w.%s", host));
    ck_assert_str_eq(pools[0].worker, formatted("%s-%s", host, host));
    ck_assert_str_eq(pools[0].password, "%HOSTNAME%");
    ck_assert_str_eq(pools[1].user, formatted("v/%s", host));
}
END_TEST

START_TEST(a_password_from_a_pipe_outlasts_a_reload)
{
    int ends[2];
    ck_assert(pipe(ends) == 0 && write(ends[1], "hunter2\n", 8) == 8 && close(ends[1]) == 0);
    const char *line = formatted("--pass-file /dev/fd/%d " MINING "-o b:1", ends[0]);
    for (int reading = 0; reading < 2; reading++)
        ck_assert_str_eq(pools_of(line)[1].password, "hunter2");
    write_file("secret", "old");
    pools_of(MINING "--pass-file secret");
    write_file("secret", "new");
    ck_assert_str_eq(pools_of(MINING "--pass-file secret")->password, "new");
}
END_TEST

START_TEST(the_list_of_pools_has_an_end)
{
    char line[256] = "-a scrypt -u w", *end = strchr(line, '\0');
    for (int i = 0; i < POOLS_MAX; i++)
        end = stpcpy(end, " -o a:1");
    ck_assert_uint_eq(accepted(line)->stratum.pool_count, 16);
    refused(formatted("%s -o a:1", line), "more than 16 pools");
}
END_TEST

SUITE("pool options", options_belong_to_the_pool_before_them, a_user_is_kept_byte_for_byte,
      tls_follows_scheme_option_and_algorithm, a_fingerprint_beats_trusting_all,
      a_pools_own_trust_replaces_the_default, the_scheme_picks_ethereums_dialect,
      a_proxy_is_socks5_or_refused, a_password_comes_from_a_file_or_a_credential,
      the_worker_goes_with_the_user, an_encoded_dot_sets_off_no_worker,
      a_pasted_login_names_its_stray_character, the_host_name_is_filled_in,
      a_password_from_a_pipe_outlasts_a_reload, the_list_of_pools_has_an_end)
