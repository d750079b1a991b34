#include "tests/standins/resolver.h"
#include "tests/stratum/fixture.h"

static void name_pool(size_t index, const char *host)
{
    snprintf(fixture.settings.pools[index].address.host, HOST_SIZE, "%s", host);
}

// Linux drops a SYN once a listener's backlog is full, as a dead route does. The test's end closes the
// sockets.
static void swallow_connections(const char *host, uint16_t port)
{
    struct sockaddr_in name;
    uv_ip4_addr(host, port, &name);
    int listener = socket(AF_INET, SOCK_STREAM, 0), filler = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(!bind(listener, (struct sockaddr *)&name, sizeof name) && !listen(listener, 0) &&
              !connect(filler, (struct sockaddr *)&name, sizeof name));
}

// A port that is bound and does not listen refuses. Without IPv6 the bind fails, and so will the client.
static void refuse_connections(const char *host, uint16_t port)
{
    struct sockaddr_in6 name;
    if (uv_ip6_addr(host, port, &name) != 0)
        uv_ip4_addr(host, port, (struct sockaddr_in *)&name);
    int bound = bind(socket(name.sin6_family, SOCK_STREAM, 0), (struct sockaddr *)&name, sizeof name);
    ck_assert(bound == 0 || errno != EADDRINUSE);
}

START_TEST(dead_addresses_are_passed_over_and_the_name_is_looked_up_afresh)
{
    fixture_prepare(1);
    swallow_connections("127.0.0.2", fixture.pools[0].address.port);
    refuse_connections("::1", fixture.pools[0].address.port);
    refuse_connections("127.0.0.3", fixture.pools[0].address.port);
    name_pool(0, "::1+127.0.0.2+127.0.0.3+127.0.0.1.test");
    fixture_start();
    RUN_UNTIL(is_mining("0.1"));
    ck_assert_has(fixture.notices, "logged in (at 127.0.0.1:");
    fake_hang_up(&fixture.pools[0]);
    RUN_UNTIL(is_mining("0.2"));
    ck_assert_uint_eq(lookups, 2);
    fixture_finish();
}
END_TEST

START_TEST(a_lookup_or_a_connect_that_never_returns_counts_towards_failover)
{
    fixture_prepare(3);
    fixture.settings.connect_timeout = 0.5;
    name_pool(0, "hangs.test");
    name_pool(1, "127.0.0.2");
    swallow_connections("127.0.0.2", fixture.pools[1].address.port);
    fixture_start();
    RUN_UNTIL(fixture.job);
    ck_assert_has(fixture.notices, "the lookup of hangs.test took over 0.5 s");
    ck_assert_has(fixture.notices, "connecting to 127.0.0.2 took over 0.5 s");
    lookups_may_end = true;
    fixture_finish();
}
END_TEST

START_TEST(no_lookup_waits_for_another)
{
    fixture_prepare(3);
    name_pool(0, "hangs.test");
    name_pool(1, "hangs.test");
    name_pool(2, "127.0.0.1.test");
    fixture_start();
    for (unsigned begun = 1; begun <= 2; begun++) {
        RUN_UNTIL(lookups == begun);
        fixture_run_for(fixture.settings.connect_timeout + 1);
    }
    RUN_UNTIL(is_mining("2.1"));
    lookups_may_end = true;
    fixture_finish();
}
END_TEST

START_TEST(failures_are_named_and_the_failover_closes_in_mid_lookup)
{
    fixture_prepare(3);
    name_pool(0, "unknown.test");
    name_pool(1, "127.0.0.3");
    refuse_connections("127.0.0.3", fixture.pools[1].address.port);
    name_pool(2, "hangs.test");
    fixture_start();
    RUN_UNTIL(lookups == 2);
    ck_assert_has(fixture.notices, "cannot look up unknown.test");
    ck_assert_has(fixture.notices, ": connection refused");
    failover_close(fixture.failover);
    fixture.failover = NULL;
    uv_run(&fixture.loop, UV_RUN_NOWAIT);
    lookups_may_end = true;
    fixture_finish();
}
END_TEST

SUITE("stratum/dial", dead_addresses_are_passed_over_and_the_name_is_looked_up_afresh,
      a_lookup_or_a_connect_that_never_returns_counts_towards_failover, no_lookup_waits_for_another,
      failures_are_named_and_the_failover_closes_in_mid_lookup)
