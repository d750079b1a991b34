#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tests/config/reading.h"

#define HEAD "algo = scrypt\n[pool]\nurl = a:1\n"

static const struct config *file_accepted(const char *text)
{
    write_file("f", text);
    return accepted("-c f");
}

static const char *file_refused(const char *text, const char *expected)
{
    write_file("f", text);
    return refused("-c f", expected);
}

static char *scatter(char *end, uint64_t *seed, const char *const choices[4])
{
    return stpcpy(end, choices[draw(seed) % 4]);
}

START_TEST(a_file_as_people_save_it_reads_as_a_clean_one)
{
    static const char *const lines[][2] = {
        {"algo", "equihash144_5"},
        {"pers", "BgoldPoW"},
        {"devices", "0, 1"},
        {"max-memory", "80"},
        {"[pool]", NULL},
        {"url", "a:1"},
        {"user", "Wallet.Rig#1"},
        {"[pool]", NULL},
        {"url", "b:2"},
        {"tls", "on"},
    };
    static const char *const blanks[] = {"", " ", "\t  ", "\xc2\xa0"}, *const ends[] = {"\n", "\r\n", "\r",
                                                                                        "\n\n \n"};
    static const char *const comments[] = {"", "", " # na\xefve", "\t; \"note\""};
    static struct config clean;
    write_file("f", "");
    clean =
        *accepted("-c f -a 144,5 --pers BgoldPoW -d 0,1 --max-memory 80 -o a:1 -u Wallet.Rig#1 -o b:2 --tls");
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        char text[1024], *end = stpcpy(text, draw(&seed) % 2 ? "\xef\xbb\xbf" : "");
        for (size_t i = 0; i < COUNT_OF(lines); i++) {
            end = scatter(end, &seed, blanks);
            for (const char *c = lines[i][0]; *c; c++)
                *end++ = (char)(draw(&seed) % 2 ? toupper(*c) : *c);
            if (lines[i][1]) {
                end = scatter(stpcpy(scatter(end, &seed, blanks), "="), &seed, blanks);
                end += sprintf(end, draw(&seed) % 4 ? "%s" : "\"%s\"", lines[i][1]);
            }
            end = scatter(scatter(end, &seed, blanks), &seed, comments);
            if (i + 1 < COUNT_OF(lines) || draw(&seed) % 2)
                end = scatter(end, &seed, ends);
        }
        // Both began as zeros, padding too.
        const char *read = (const char *)file_accepted(text);
        ck_assert_msg(memcmp(read, (const char *)&clean, sizeof clean) == 0, "%s", text);
    }
}
END_TEST

START_TEST(sections_repeat_or_carry_names)
{
    const struct config *config = file_accepted(
        "algo = scrypt\nworker = all\nverbose\n[pool]\nuser = w\nport = 9\nurl = a\n[pool]\nurl = b:2\n"
        "[ Pool backup ]\nurl = c:3\nworker = own\n[pool.eu]\nurl = d:4\n[pool5]\nurl: e:5\napi = on\n");
    const struct pool_settings *pools = config->stratum.pools;
    ck_assert_uint_eq(config->stratum.pool_count, 5);
    ck_assert(config->verbose && config->api.port && pools[0].address.port == 9 &&
              pools[4].address.port == 5);
    ck_assert_str_eq(pools[2].worker, "own");
    ck_assert_str_eq(pools[3].worker, "all");
    ck_assert_str_eq(pools[4].user, "w");
    ck_assert_uint_eq(file_accepted("algo = scrypt\nurl = a:1\nuser = w\nurl = b:2\n")->stratum.pool_count,
                      2);
}
END_TEST

START_TEST(a_password_is_never_cut)
{
    static const char *const cases[][2] = {
        {"a;b#c", "a;b#c"},           {"'#abc'", "#abc"},
        {"c=BTG,d=8", "c=BTG,d=8"},   {"two words", "two words"},
        {"\"a ;b\"", "a ;b"},         {"' a ' # note", " a "},
        {"\"a\";b\"", "a\";b"},       {"", ""},
        {"\"\xc2\xa0\"", "\xc2\xa0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(
            file_accepted(formatted(HEAD "user = w\npass = %s\n", cases[i][0]))->stratum.pools->password,
            cases[i][1]);
    ck_assert_str_eq(file_accepted(HEAD "user = w\npass=#abc\n")->stratum.pools->password, "#abc");
    file_refused(HEAD "pass = #abc\n", "f:4: pass: a # or ; here may be part of the value");
    file_refused(HEAD "pass = a ;b\n", "f:4: pass: a # or ; here may be part of the value");
    file_refused(HEAD "pass = \"a\n", "f:4: pass: the closing quote is missing");
}
END_TEST

START_TEST(an_error_names_file_line_and_key)
{
    static const char *const cases[][2] = {
        {"\r\n\r\nalgoo = x\r\n", "f:3: algoo: unknown key; did you mean algo?"},
        {HEAD "user = w\njob_timeout = soon\n", "f:5: job_timeout: 'soon' is not a number"},
        {HEAD "user = # yours\n", "f:4: user: is empty"},
        {HEAD "user\n", "f:4: user: needs a value"},
        {HEAD "user = r\xefg\n", "f:4: user: UTF-8 text is expected"},
        {HEAD "user = a\nwallet = b\n", "f:5: wallet: has another value at f:4: user"},
        {HEAD "url = b:2\n", "each pool needs a [pool] line of its own"},
        {HEAD "[pool]\nalgo = sha256d\n", "it holds for the whole rig"},
        {HEAD "[pool]\n[pool]\nurl = b:2\n", "f:4: this pool has no url"},
        {HEAD "#[pool]\n[pool]\n", "f:5: this pool has no url"},
        {HEAD, "f:3: url: a has no user"},
        {"[pol]\n", "f:1: unknown section; did you mean [pool] or [gpu ID]?"},
        {"[pool\n", "f:1: a section is a line such as"},
        {"config = f\n", "f:1: config: works only on the command line"},
        {HEAD "user = w\nworker = #comment\n", "f:5: worker: a # or ; here may be part of the value"},
        {HEAD "user = ;yours\n", "f:4: user: a # or ; here"},
        {HEAD "user = wal\xc2\xa0let\n", "f:4: user: character 4 is U+00A0"},
        {HEAD "user = \u201cw\u201d\n", "f:4: user: character 1 is U+201C"},
        {"[gpu 0]\nmax-memory = 100\n", "f:2: max-memory: is no setting of a single card"},
        {"[gpu first]\nfan = 50\n", "f:1: 'first' is not a device"},
        {"algoo = x\nverbose = 2\n[pol]\nurl = a:1\n", "3 mistakes"},
        {"", "f names no pool"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        file_refused(cases[i][0], cases[i][1]);
    ck_assert_ptr_null(strstr(file_refused("pass hunter2\n", "f:1: expected KEY = VALUE"), "hunter2"));
    ck_assert_ptr_null(strstr(file_refused("pass =\n  hunter2\n", "f:2: expected KEY = VALUE"), "hunter2"));
    write_bytes("f",
                "\xff\xfe"
                "a\0l\0g\0o\0",
                10);
    refused("-c f", "f:1: UTF-8 text is expected");
    refused("-c absent", "cannot read absent: No such file");
    refused("-c etc", "cannot read etc: Is a directory");
}
END_TEST

START_TEST(what_is_too_long_is_refused_and_never_cut)
{
    const struct config *config = file_accepted(formatted(HEAD "user = %s\n", long_text(1023)));
    ck_assert_str_eq(config->stratum.pools->user, long_text(1023));
    config = file_accepted(formatted(HEAD "user = w\n#%sworker = z\r\n", long_text(4085)));
    ck_assert_str_eq(config->stratum.pools->worker, "");
    file_refused(formatted(HEAD "#%sworker = z\n", long_text(4086)),
                 "f:4: the line is longer than 4096 bytes");
    file_refused(long_text((1 << 18) + 1), "f is larger than 262144 bytes");
    static char many[1025 * 8 + 1];
    for (char *end = many; end < many + sizeof many - 1;)
        end = stpcpy(end, "verbose\n");
    file_refused(many, "verbose: more than 1024 options");
}
END_TEST

START_TEST(the_command_line_wins)
{
    write_file("f", "coin = BTG\ndevices = 0,1\nproxy = p:9\nseconds = 5\napi = 1234\n"
                    "[pool]\nurl = a:1\nuser = filed\npass = secret\nworker = old\n[pool]\nurl = b:2\n");
    const struct config *config = accepted("-w new -d 3 -c f");
    ck_assert(config->stratum.pool_count == 2 && config->device_count == 1 && config->seconds == 0);
    ck_assert_str_eq(config->stratum.pools[0].worker, "new");
    ck_assert_str_eq(config->stratum.pools[1].worker, "new");
    ck_assert_str_eq(config->stratum.personal, "BgoldPoW");

    config = accepted("-c f -o c:3 -a 192,7");
    ck_assert_uint_eq(config->stratum.pool_count, 1);
    ck_assert_str_eq(config->stratum.pools->user, "filed");
    ck_assert_str_eq(config->stratum.pools->password, "");
    ck_assert_str_eq(config->stratum.pools->proxy.address.host, "p");
    ck_assert_str_eq(config->stratum.personal, "");

    ck_assert(accepted("bench -c f")->seconds == 5 && accepted("bench -c f --nonces 1")->seconds == 0);
    ck_assert_uint_eq(accepted("status -c f")->api.port, 1234);
}
END_TEST

START_TEST(a_later_file_wins_key_by_key)
{
    write_file("a", "coin = BTG\ndevices = 0\njob-timeout = 5\nproxy = p:9\n[pool]\nurl = a:1\nuser = w\n");
    write_file("etc/b", "devices = 1\nworker = rig\ntls-ca = ca\n");
    const struct config *config = accepted("-c a -c etc/b");
    ck_assert(config->devices[0].number == 1 && config->stratum.job_timeout == 5);
    ck_assert_str_eq(config->stratum.pools->worker, "rig");
    ck_assert_str_eq(config->stratum.pools->tls.ca_file, "etc/ca");
    ck_assert_uint_eq(accepted("-c etc/b -c a")->devices[0].number, 0);

    write_file("c", "[pool]\nurl = c:1\n");
    config = accepted("-c a -c c -c etc/b");
    ck_assert_uint_eq(config->stratum.pool_count, 1);
    ck_assert_str_eq(config->stratum.pools->address.host, "c");
    ck_assert_str_eq(config->stratum.pools->user, "w");
    ck_assert_str_eq(config->stratum.pools->proxy.address.host, "p");
    // One coin's wallet is not lent to another coin's pool.
    write_file("c", "coin = ZCL\n[pool]\nurl = c:1\n");
    refused("-c a -c c", "c:3: url: c has no user");
    refused("-c a -c a -c a -c a -c a -c a -c a -c a -c a", "more than 8 config files");
}
END_TEST

START_TEST(an_instance_has_its_own_file_or_is_a_card)
{
    write_file("etc/f", "api = 1111\ndevices = 0,1\n" HEAD "user = w\n");
    write_file("etc/small.conf", "devices = 4G\napi = 2222\n");
    const struct config *config = accepted("-c etc/f --instance small --default-api off");
    ck_assert(config->api.port == 2222 && config->devices[0].kind == CHOICE_SIZE);
    config = accepted("-c etc/f --instance 1 --default-api off");
    ck_assert(!config->api.port && config->device_count == 1 && config->devices[0].number == 1);
    ck_assert_uint_eq(accepted("-c etc/f --instance 0000:0a:00.0 --default-api 3333")->api.port, 3333);
    refused("-c etc/f --instance smal", "there is no file etc/smal.conf, and 'smal' is not a card");
    refused(MINING "--instance 0", "needs -c");

    ck_assert_uint_eq(accepted("-c etc/f --default-api on")->api.port, 1111);
    ck_assert_uint_eq(accepted(MINING "--default-api on")->api.port, 9477);
    write_file("f", "api = off\n" HEAD "user = w\n");
    ck_assert_uint_eq(accepted("-c f --default-api on")->api.port, 0);
}
END_TEST

START_TEST(paths_start_at_the_files_folder)
{
    write_file("etc/secret", "s\n");
    write_file("etc/f", HEAD "user = w\npass-file = secret\ntls-ca = /ca.pem\n");
    setenv("STATE_DIRECTORY", "/one:/two", true);
    const struct config *config = accepted("-c etc/f");
    ck_assert_str_eq(config->stratum.pools->password, "s");
    ck_assert_str_eq(config->stratum.pools->tls.ca_file, "/ca.pem");
    ck_assert_str_eq(config->state_dir, "/one");
    ck_assert_str_eq(accepted("-c etc/f --state-dir here")->state_dir, "here");
}
END_TEST

SUITE("config file", a_file_as_people_save_it_reads_as_a_clean_one, sections_repeat_or_carry_names,
      a_password_is_never_cut, an_error_names_file_line_and_key, what_is_too_long_is_refused_and_never_cut,
      the_command_line_wins, a_later_file_wins_key_by_key, an_instance_has_its_own_file_or_is_a_card,
      paths_start_at_the_files_folder)
