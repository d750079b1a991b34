// The record of a card's faults.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "daemon/health/strikes.h"
#include "tests/suite.h"

enum { NOW = 1800000000 };

static char folder[] = "/tmp/adit-strikes-XXXXXX", path[64];
static struct strikes strikes;
static struct error error;

static void make_folder(void)
{
    ck_assert_ptr_nonnull(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/strikes-GPU-1.json", folder);
}

// Fails where a draft was left behind.
static void remove_folder(void)
{
    ck_assert(unlink(path) == 0 && rmdir(folder) == 0);
}

static bool load(const char *text)
{
    FILE *file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
    return strikes_load(&strikes, folder, "GPU-1", NOW, &error);
}

START_TEST(three_strikes_in_ten_minutes_bench_a_card_for_an_hour)
{
    strikes_add(&strikes, NOW - 601);
    strikes_add(&strikes, NOW - 500);
    strikes_add(&strikes, NOW);
    ck_assert_uint_eq(strikes_recent(&strikes, NOW), 2);
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW), 0);
    strikes_add(&strikes, NOW + 100);
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW + 100), 3600);
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW + 3699), 1);
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW + 3700), 0);
    strikes_add(&strikes, NOW + 3710);
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW + 3710), 0);
}
END_TEST

START_TEST(strikes_survive_a_restart)
{
    make_folder();
    for (unsigned run = 0; run < 5; run++) {
        ck_assert(strikes_load(&strikes, folder, "GPU-1", NOW + run, &error));
        ck_assert_uint_eq(strikes.count, LESSER(run, 3));
        strikes_add(&strikes, NOW + run);
        ck_assert(strikes_save(&strikes, folder, "GPU-1", &error));
    }
    ck_assert(strikes.times[0] == NOW + 2 && strikes.times[2] == NOW + 4);
    ck_assert(strikes_load(&strikes, folder, "GPU-2", NOW, &error) && strikes.count == 0);
    ck_assert(!strikes_save(&strikes, path, "GPU-1", &error) && strstr(error.text, "Not a directory"));
    remove_folder();
}
END_TEST

START_TEST(version_1_opens_and_damage_is_named)
{
    make_folder();
    ck_assert(load("{\"version\": 1, \"faults\": [1799999000, 1799999100, 1799999200], \"more\": 0}\r\n"));
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW), 2800);
    ck_assert(load("{\"version\": 1, \"faults\": [1900000000, 1900000001, 9223372036854775807]}"));
    ck_assert_uint_eq(strikes.count, 0);

    const char *damaged[] = {"",
                             "[]",
                             "{\"version\": 1, \"faults\": [17999",
                             "{\"version\": 1}",
                             "{\"faults\": []}",
                             "{\"version\": 1, \"faults\": [1799999000, \"x\"]}"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        ck_assert(!load(damaged[i]) && strikes.count == 0 &&
                  strstr(error.text, "strikes-GPU-1.json is damaged"));
    ck_assert(!load("{\"version\": 2}") && strstr(error.text, "later release"));
    remove_folder();
}
END_TEST

SUITE("strikes", three_strikes_in_ten_minutes_bench_a_card_for_an_hour, strikes_survive_a_restart,
      version_1_opens_and_damage_is_named)
