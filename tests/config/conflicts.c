#include <string.h>

#include "tests/config/reading.h"

START_TEST(a_value_has_one_source)
{
    static const char *const cases[][2] = {
        {"url = A@h:1\nuser = B", "f:4: user: the pool has another user in its address, at f:3: url"},
        {"port = 2\nurl = A@h:1", "another port"},
        {"url = A@h:1\nkey = B", "another user"},
        {"url = A:x@h:1\npass = y", "another password"},
        {"url = A:x@h:1\npass-file = secret", "another password"},
        {"url = a%2eb.rig@h:1\nworker = other", "another worker"},
        {"url = stratum1+tcp://A@h:1\nethstratum = ETHV1", "another dialect"},
        {"url = A@h:1#xnsub\nextranonce-subscribe = off", "another extranonce"},
        {"url = h:1\nuser = A\nkey = B", "f:5: key: has another value at f:4: user"},
        {"url = A@h:1\npass = x\npass-file = secret", "has another value"},
    };
    write_file("secret", "y");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("f", formatted("algo = ethash\n[pool]\n%s\n", cases[i][0]));
        refused("-c f", cases[i][1]);
    }
    write_file("f", "algo = ethash\n[pool]\nurl = A:y@h:1\nuser = A\nport = 1\npass-file = secret\n");
    accepted("-c f");
    refused("-a scrypt -o A@h:1 -u B", "another user");
    refused("-a scrypt -u B -o A@h:1", "no pool would mine for B");
    refused("-a scrypt -u A -o h:1 -u B", "no pool would mine for A");
    refused("-a scrypt -u A -u B -o a:1 -o b:1", "has another value");
    refused("-a scrypt -u A -o a -o b --port 1 --port 2", "has another value");
    refused("bench --coin BTG --pers BitcoinZ", "--pers: is BitcoinZ, but --coin BTG has BgoldPoW");
}
END_TEST

START_TEST(two_coins_in_one_miner_are_refused_with_the_way)
{
    static const char *const lines[] = {
        "-a scrypt -d 0 -o w@a:1 -a sha256d -d 1 -o w@b:1",
        MINING "-d 0 -d 1",
        "--coin BTG -o w@a:1 --coin BTCZ -o w@b:1",
        "-a scrypt -o w@a:1 --coin BTG -o w@b:1",
        "-a 144_5 -o w@a:1 --pers BgoldPoW -o w@b:1 --pers BitcoinZ",
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        refused(lines[i], "To mine two coins");
    static const char *const keys[] = {"coin = LTC", "devices = 0", "pers = auto"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        write_file("f", formatted("algo = scrypt\n[pool]\nurl = w@a:1\n[pool]\nurl = b:1\n%s\n", keys[i]));
        refused("-c f", "stands under one [pool] of several");
        write_file("f",
                   formatted("algo = scrypt\n[pool]\nurl = w@a:1\n%1$s\n[pool]\nurl = b:1\n%1$s\n", keys[i]));
        accepted("-c f");
    }
    accepted("-a scrypt -d 0 -o w@a:1 -a SCRYPT -d 0 -o w@b:1");
}
END_TEST

START_TEST(options_before_their_pools_show_both_readings)
{
    refused("-a scrypt -u W1 -o a:1 -u W2 -o b:2", "W1 for a:1 and W2 for b:2, or W2 for a:1 and W1 for b:2");
    static const char *const ambiguous[] = {
        "-u W1 -o a:1 -o b:1 -u W2 -o c:1", "-u W1 -o a:1 -u W2 -o b:1 -p x",
        "-u W -p x -o a:1 -p y -o b:1",     "-u W -w r1 -o a:1 -w r2 -o b:1",
        "-u W --port 1 -o a --port 2 -o b", "-u W -o a:1 --key K -o b:1",
    };
    for (size_t i = 0; i < COUNT_OF(ambiguous); i++)
        refused(formatted("-a beam %s", ambiguous[i]), "can be read in two ways");
    write_file("f", "algo = scrypt\nuser = W1\nurl = a:1\nuser = W2\nurl = b:1\n");
    refused("-c f", "can be read in two ways");

    static const char *const plain[][3] = {
        {"-o a:1 -u W1 -o b:1 -u W2", "W1", "W2"},
        {"-u W1 -o a:1 -o b:1 -u W2", "W1", "W2"},
        {"-u W1 -o a:1 -u W1 -o b:1", "W1", "W1"},
        {"-u W1 -o W2@a:1 -o b:1", "W2", "W1"},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        const struct pool_settings *pools = accepted(formatted("-a scrypt %s", plain[i][0]))->stratum.pools;
        ck_assert_str_eq(pools[0].user, plain[i][1]);
        ck_assert_str_eq(pools[1].user, plain[i][2]);
    }
}
END_TEST

START_TEST(a_pool_after_p_is_not_taken_for_a_password)
{
    static const char *const pools[] = {"b.example.com:2", "10.0.0.1:2", "[::1]:2", "stratum+tcp://b:2",
                                        "localhost:2"};
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        refused(formatted(MINING "-p %s", pools[i]), "here it is the password, and -o the pool");
        refused(formatted(MINING "-p %s -p x", pools[i]), "here it is the password, and -o the pool");
        accepted(formatted(MINING "--pass %s", pools[i]));
    }
    static const char *const passwords[] = {"x:1", "me@example.com", "me@example.com:123", "d=0.5",
                                            "my.pass"};
    for (size_t i = 0; i < COUNT_OF(passwords); i++)
        ck_assert_str_eq(accepted(formatted(MINING "-p %s", passwords[i]))->stratum.pools->password,
                         passwords[i]);
}
END_TEST

SUITE("conflicts", a_value_has_one_source, two_coins_in_one_miner_are_refused_with_the_way,
      options_before_their_pools_show_both_readings, a_pool_after_p_is_not_taken_for_a_password)
