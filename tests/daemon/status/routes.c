#include "daemon/status/routes.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/suite.h"

static struct snapshot *one_card(void)
{
    static struct snapshot snapshot = {
        .version = "1.2.3",
        .commit = "abc",
        .rig = "g\xc3\xa5rd\xff",
        .coin = "BTC",
        .watts = NAN,
        .pool = {.address = {"::1", 3333}, .mining = true, .round_trip = NAN},
        .device_count = 1,
        .devices = {{.label = "gpu0",
                     .name = "a \"card\"\\\nadit_forged 1",
                     .state = WORKER_MINING,
                     .rate = 7.25e9,
                     .nonces = UINT64_MAX,
                     .shares = {.stale = 3},
                     .reading = {.celsius = NAN, .watts = 180.5, .fan_percent = 40}}},
    };
    snapshot.algo = algo_find("sha256d");
    return &snapshot;
}

// Returns the body, for the caller to free.
static char *get(const char *path, const char *host, unsigned expected_code)
{
    char *text;
    size_t size;
    FILE *body = open_memstream(&text, &size);
    struct request request = {"GET", path, host, "rig7.farm.example, Proxy.example.org"};
    unsigned code = routes_answer(&request, one_card(), 0, body).code;
    ck_assert_msg(code == expected_code, "%u for %s at %s", code, path, host);
    fclose(body);
    return text;
}

START_TEST(health_needs_a_live_loop_a_job_and_a_working_device)
{
    struct snapshot *snapshot = one_card();
    ck_assert_ptr_null(snapshot_problem(snapshot, 29));
    ck_assert_str_eq(snapshot_problem(snapshot, 31), "the main loop has stalled");
    for (enum worker_state state = 0; state < WORKER_STATES; state++) {
        snapshot->devices[0].state = state;
        ck_assert_int_eq(!snapshot_problem(snapshot, 0), state == WORKER_MINING || state == WORKER_PREPARING);
    }
    snapshot->pool.mining = false;
    ck_assert_str_eq(snapshot_problem(snapshot, 0), "no pool has given a job");
}
END_TEST

START_TEST(metrics_keep_text_as_text_and_leave_out_the_unknown)
{
    static const char *const lines[] = {
        "\nadit_device_info{device=\"gpu0\",name=\"a \\\"card\\\"\\\\?adit_forged "
        "1\",pci=\"\",uuid=\"\",layout=\"\"} "
        "1\n",
        "\nadit_info{version=\"1.2.3\",commit=\"abc\",driver=\"\",rig=\"g\xc3\xa5rd?\",coin=\"BTC\",",
        "\nadit_device_rate{device=\"gpu0\"} 7250000000\n",
        "\nadit_device_shares_total{result=\"stale\",device=\"gpu0\"} 3\n",
        "\nadit_device_fan_ratio{device=\"gpu0\"} 0.4\n",
        "\nadit_pool_info{address=\"[::1]:3333\",tls=\"off\",tls_verified=\"no\"} 1\n",
        "\nadit_shares_total{result=\"stale\"} 0\n",
    };
    char *text = get("/metrics", NULL, 200);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ck_assert_msg(strstr(text, lines[i]), "lacks %s", lines[i]);
    ck_assert(!strstr(text, "\nadit_device_temperature_celsius") && !strstr(text, "nan\n"));
    free(text);
}
END_TEST

START_TEST(the_status_is_json_whatever_the_figures)
{
    char *text = get("/status", NULL, 200);
    json_t *page = json_loads(text, 0, NULL);
    const char *name, *unit;
    json_int_t nonces;
    double watts;
    ck_assert_int_eq(json_unpack(page, "{s:s s:n s:[{s:s s:I s:F s:n s:n}]}", "unit", &unit, "watts",
                                 "devices", "name", &name, "nonces", &nonces, "watts", &watts, "celsius",
                                 "pci"),
                     0);
    ck_assert_str_eq(name, "a \"card\"\\?adit_forged 1");
    ck_assert_str_eq(unit, "H/s");
    ck_assert(nonces == INT64_MAX && watts == 180.5);
    json_decref(page);
    free(text);
}
END_TEST

START_TEST(a_name_that_a_web_site_could_own_is_refused)
{
    static const char *const allowed[] = {"192.168.1.21:9477",    "127.0.0.1",          "[::1]:9477",
                                          "[fe80::1%25eth0]",     "localhost:9477",     "rig7",
                                          "rig7.local:9477",      "RIG7.LAN.",          "rig.home.arpa",
                                          "rig7.farm.example:80", "proxy.example.ORG.", ""};
    static const char *const refused[] = {
        "site.example",   "site.example.:9477",  "localhost.site.example", "127.0.0.1.site.example",
        "local.example",  "x.rig7.farm.example", "farm.example",           "[site.example]",
        "site.example..", "site.exlocal"};
    static const char *const paths[] = {"/", "/status", "/history", "/metrics", "/healthz"};
    for (size_t path = 0; path < COUNT_OF(paths); path++) {
        for (size_t i = 0; i < COUNT_OF(allowed); i++)
            free(get(paths[path], allowed[i], 200));
        for (size_t i = 0; i < COUNT_OF(refused); i++)
            free(get(paths[path], refused[i], 403));
    }
    char long_name[600] = "";
    memset(long_name, 'a', sizeof long_name - 1);
    free(get("/", long_name, 403));
}
END_TEST

SUITE("routes", a_name_that_a_web_site_could_own_is_refused,
      health_needs_a_live_loop_a_job_and_a_working_device,
      metrics_keep_text_as_text_and_leave_out_the_unknown, the_status_is_json_whatever_the_figures)
