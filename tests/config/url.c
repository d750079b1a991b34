#include "config/url.h"

#include <string.h>

#include "tests/config/reading.h"

START_TEST(a_url_is_taken_apart)
{
    static const struct {
        const char *text, *scheme, *user, *password, *address;
    } cases[] = {
        {"pool.example.com:3333", "", "", "", "pool.example.com:3333"},
        {"stratum+ssl://pool_1:65535/", "stratum+ssl", "", "", "pool_1:65535"},
        {"[::1]:3333", "", "", "", "[::1]:3333"},
        {"[fe80::1%eth0]:1", "", "", "", "[fe80::1%eth0]:1"},
        {"host", "", "", "", "host:0"},
        {"w/rig@10.0.0.1:1", "", "w/rig", "", "10.0.0.1:1"},
        {"ssl://me@mail.example:p:@x@[::1]:2", "ssl", "me@mail.example", "p:@x", "[::1]:2"},
        {"w/rig/me@example.com@h:1", "", "w/rig/me@example.com", "", "h:1"},
        {"w/rig@h", "", "w/rig", "", "h:0"},
        {"stratum+tcp://h:1#xnsub", "stratum+tcp", "", "", "h:1"},
        {"w#code@h:1/#xnsub#skipcbcheck", "", "w#code", "", "h:1"},
        {"COIN%3aw%2Erig:%25@h:1", "", "COIN:w.rig", "%", "h:1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct url url;
        struct error error;
        char address[ADDRESS_TEXT_SIZE];
        ck_assert_msg(url_read(cases[i].text, &url, &error), "%s", cases[i].text);
        ck_assert_str_eq(url.scheme, cases[i].scheme);
        ck_assert_str_eq(url.user, cases[i].user);
        ck_assert_str_eq(url.password, cases[i].password);
        ck_assert_str_eq(address_format(address, &url.address), cases[i].address);
    }
}
END_TEST

START_TEST(a_wrong_url_gets_its_cause)
{
    static const char *const cases[][2] = {
        {":1", "the host is missing"},
        {"ssl://", "the host is missing"},
        {"h:", "from 1 to 65535"},
        {"h:0", "from 1 to 65535"},
        {"h:65536", "from 1 to 65535"},
        {"h:-1", "from 1 to 65535"},
        {"h:1/path", "nothing may follow HOST:PORT, but here is the path '/path'"},
        {"stratum1+tcp://W@127.0.0.1:9999/rig/me@example.com --port 9999", "the path '/rig/me@example.com'"},
        {"W@[::1]:9999/me@example.com:1", "the path '/me@example.com:1'"},
        {"127.0.0.1:9999/W/me@example.com --port 9999", "the path '/W/me@example.com'"},
        {"W@pool/me@example.com --port 9999", "the path '/me@example.com'"},
        {"pool.example.com?mail=me@example.com --port 9999", "the path '?mail=me@example.com'"},
        {"W/rig@h:1#me@example.com --port 1", "the path '#me@example.com'"},
        {"a:1,b:2", "each address needs an option of its own"},
        {"::1:3333", "needs brackets"},
        {"[::1:3333", "brackets must hold"},
        {"[name]:1", "brackets must hold"},
        {"stratum+tcp:/h:1", "a scheme ends in ://"},
        {"stratum+tcp//h:1", "a scheme ends in ://"},
        {"<pool>:1", "a host name has only"},
        {"5%@h:1", "%25"},
        {"w%00@h:1", "two hex digits"},
        {"w%0a@h:1", "control character"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refused(formatted(MINING "-o %s", cases[i][0]), cases[i][1]);
    refused(formatted(MINING "-o %s:1", long_text(256)), "longer than 255 bytes");
    refused(formatted(MINING "-o %s@h:1", long_text(1024)), "longer than 1023 bytes");
}
END_TEST

START_TEST(any_login_survives_percent_encoding)
{
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        char logins[2][20] = {""}, text[160] = "ssl://", *end = strchr(text, '\0');
        for (int part = 0; part < 2; part++) {
            for (size_t i = 0, length = draw(&seed) % sizeof logins[0]; i < length; i++) {
                char c = logins[part][i] = (char)(' ' + draw(&seed) % 95);
                end += sprintf(end, strchr("%:.", c) || draw(&seed) % 4 == 0 ? "%%%02x" : "%c", c);
            }
            end = stpcpy(end, part ? "@h:1" : ":");
        }
        struct url url;
        struct error error;
        ck_assert_msg(url_read(text, &url, &error) && !strcmp(url.user, logins[0]) &&
                          !strcmp(url.password, logins[1]),
                      "%s", text);
    }
}
END_TEST

SUITE("url", a_url_is_taken_apart, a_wrong_url_gets_its_cause, any_login_survives_percent_encoding)
