#include "daemon/status/pages.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/suite.h"

static struct status *one_card(void)
{
    static struct status status = {
        .version = "1.2.3",
        .watts = NAN,
        .pool = {.address = {"::1", 3333}, .mining = true, .round_trip = NAN},
        .device_count = 1,
        .devices = {{.label = "gpu0",
                     .name = "a \"card\"\\\nadit_forged 1",
                     .state = WORKER_MINING,
                     .rate = 7.25e9,
                     .nonces = UINT64_MAX,
                     .shares = {.stale = 3},
                     .celsius = NAN,
                     .watts = 180.5,
                     .fan_percent = 40}},
    };
    status.algo = algo_find("sha256d");
    return &status;
}

static char *written(void (*write_page)(const struct status *, double, FILE *), const struct status *status)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    write_page(status, 0, out);
    fclose(out);
    return text;
}

START_TEST(health_needs_a_live_loop_a_job_and_a_working_device)
{
    struct status *status = one_card();
    ck_assert_ptr_null(page_problem(status, 29));
    ck_assert_str_eq(page_problem(status, 31), "the main loop has stalled");
    for (enum worker_state state = 0; state < WORKER_STATES; state++) {
        status->devices[0].state = state;
        ck_assert_int_eq(!page_problem(status, 0), state == WORKER_MINING || state == WORKER_PREPARING);
    }
    status->pool.mining = false;
    ck_assert_str_eq(page_problem(status, 0), "no pool has given a job");
}
END_TEST

START_TEST(metrics_keep_text_as_text_and_leave_out_the_unknown)
{
    static const char *const lines[] = {
        "\nadit_device_info{device=\"gpu0\",name=\"a \\\"card\\\"\\\\?adit_forged 1\",pci=\"\",uuid=\"\"} "
        "1\n",
        "\nadit_device_rate{device=\"gpu0\"} 7250000000\n",
        "\nadit_device_shares_total{result=\"stale\",device=\"gpu0\"} 3\n",
        "\nadit_device_fan_ratio{device=\"gpu0\"} 0.4\n",
        "\nadit_pool_info{address=\"[::1]:3333\",tls=\"off\"} 1\n",
        "\nadit_shares_total{result=\"stale\"} 0\n",
    };
    char *text = written(page_write_metrics, one_card());
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ck_assert_msg(strstr(text, lines[i]), "lacks %s", lines[i]);
    ck_assert(!strstr(text, "\nadit_device_temperature_celsius") && !strstr(text, "nan\n"));
    free(text);
}
END_TEST

START_TEST(the_status_is_json_whatever_the_figures)
{
    const struct status *status = one_card();
    char *text = written(page_write_status, status);
    json_t *page = json_loads(text, 0, NULL);
    const char *name, *unit;
    json_int_t nonces;
    double watts;
    ck_assert_int_eq(json_unpack(page, "{s:s s:n s:[{s:s s:I s:F s:n s:n}]}", "unit", &unit, "watts",
                                 "devices", "name", &name, "nonces", &nonces, "watts", &watts, "celsius",
                                 "pci"),
                     0);
    ck_assert_str_eq(name, status->devices[0].name);
    ck_assert_str_eq(unit, "H/s");
    ck_assert(nonces == INT64_MAX && watts == 180.5);
    json_decref(page);
    free(text);
}
END_TEST

SUITE("status pages", health_needs_a_live_loop_a_job_and_a_working_device,
      metrics_keep_text_as_text_and_leave_out_the_unknown, the_status_is_json_whatever_the_figures)
