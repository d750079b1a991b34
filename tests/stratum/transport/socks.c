#include "stratum/transport/socks.h"

#include "gpu/base/bytes.h"
#include "tests/stratum/script.h"

// Returns what the client sends next as hex, or else its error.
static const char *proxy_says(struct socks *socks, const char *hex)
{
    static struct error error;
    uint8_t bytes[64];
    size_t size;
    ck_assert(hex_decode(hex, bytes, sizeof bytes, &size));
    socks->output_size = 0;
    for (size_t i = 0; i < size; i++) {
        ck_assert_int_ne(socks->step, SOCKS_DONE);
        if (!socks_feed(socks, bytes[i], &error))
            return error.text;
    }
    return hex_of(socks->output, socks->output_size);
}

START_TEST(each_kind_of_address_goes_out_and_comes_back)
{
    static const struct {
        struct address destination;
        const char *request, *reply;
    } cases[] = {
        {{"a.b", 3333}, "0501000303612e620d05", "050000010a0000010050"},
        {{"127.0.0.2", 1}, "050100017f0000020001", "05000004" HEX16("00") "0050"},
        {{"::", 65535}, "05010004" HEX16("00") "ffff", "050000030261620050"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct socks socks;
        struct proxy_settings proxy = {0};
        socks_start(&socks, &proxy, &cases[i].destination);
        ck_assert_str_eq(hex_of(socks.output, socks.output_size), "050100");
        ck_assert_str_eq(proxy_says(&socks, "0500"), cases[i].request);
        ck_assert_str_eq(proxy_says(&socks, cases[i].reply), "");
        ck_assert_int_eq(socks.step, SOCKS_DONE);
    }
}
END_TEST

START_TEST(logins_and_refusals)
{
    static const char *const cases[][3] = {
        {"u", "0502", "010175027077"},
        {"u", "05020101", "the proxy refused its user and password"},
        {"u", "05ff", "the proxy takes no login by password"},
        {"", "05ff", "the proxy wants a login"},
        {"", "48", "the proxy does not speak SOCKS5"},
        {"", "05000505", "the proxy cannot reach the pool: connection refused"},
        {"", "050005fe", "the proxy cannot reach the pool: an unknown code"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct socks socks;
        struct proxy_settings proxy = {.user = {*cases[i][0]}, .password = "pw"};
        struct address destination = {"a.b", 1};
        socks_start(&socks, &proxy, &destination);
        ck_assert_str_eq(proxy_says(&socks, cases[i][1]), cases[i][2]);
    }
}
END_TEST

SUITE("stratum/socks", each_kind_of_address_goes_out_and_comes_back, logins_and_refusals)
