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

START_TEST(the_wait_doubles_with_each_strike_however_far_apart)
{
    const unsigned waits[] = {1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 3600, 3600};
    int64_t now = NOW;
    for (size_t i = 0; i < COUNT_OF(waits); now += waits[i++] + 360) {
        ck_assert_uint_eq(strikes_add(&strikes, now), waits[i]);
        ck_assert_uint_eq(strikes_benched_seconds(&strikes, now), i < 2 ? 0 : waits[i]);
        ck_assert_uint_eq(strikes_benched_seconds(&strikes, now + waits[i]), 0);
    }
    for (unsigned i = 0; i < 100; i++)
        ck_assert_uint_eq(strikes_add(&strikes, now), 3600);
}
END_TEST

START_TEST(an_hour_of_good_work_forgives)
{
    ck_assert(!strikes_are_forgiven(&strikes, 3600));
    strikes_add(&strikes, NOW);
    ck_assert(!strikes_are_forgiven(&strikes, 3599));
    ck_assert(strikes_are_forgiven(&strikes, 3600));
}
END_TEST

START_TEST(strikes_survive_a_restart)
{
    make_folder();
    for (unsigned run = 0; run < 5; run++) {
        ck_assert(strikes_load(&strikes, folder, "GPU-1", NOW + run, &error));
        ck_assert_uint_eq(strikes.in_a_row, run);
        strikes_add(&strikes, NOW + run);
        ck_assert(strikes_save(&strikes, folder, "GPU-1", &error));
    }
    ck_assert(strikes_load(&strikes, folder, "GPU-1", NOW + 10, &error));
    ck_assert_uint_eq(strikes_benched_seconds(&strikes, NOW + 10), 10);
    ck_assert(strikes.times[0] == NOW + 2 && strikes.times[2] == NOW + 4);
    ck_assert(!strikes_save(&strikes, path, "GPU-1", &error) && strstr(error.text, "Not a directory"));
    ck_assert(strikes_load(&strikes, folder, "GPU-2", NOW, &error) && strikes.in_a_row == 0);
    remove_folder();
}
END_TEST

START_TEST(version_1_opens_and_damage_is_named)
{
    make_folder();
    ck_assert(load("{\"version\": 1, \"faults\": [1799999000, 1799999100, 1799999200], \"more\": 0}\r\n"));
    ck_assert_int_eq(strikes_benched_seconds(&strikes, NOW), 2800);
    ck_assert(load("{\"version\": 1, \"faults\": [1799999000, 1799999500, 1799999900]}"));
    ck_assert(strikes.in_a_row == 2 && strikes_benched_seconds(&strikes, NOW) == 0);
    ck_assert(load("{\"version\": 1, \"faults\": [1900000000, 1900000001, 9223372036854775807]}"));
    ck_assert_uint_eq(strikes.in_a_row, 0);

    const char *damaged[] = {"",
                             "[]",
                             "{\"version\": 1, \"faults\": [17999",
                             "{\"version\": 1}",
                             "{\"faults\": []}",
                             "{\"version\": 1, \"faults\": [1799999000, \"x\"]}"};
    for (size_t i = 0; i < COUNT_OF(damaged); i++)
        ck_assert(!load(damaged[i]) && strikes.in_a_row == 0 &&
                  strstr(error.text, "strikes-GPU-1.json is damaged"));
    ck_assert(!load("{\"version\": 2}") && strstr(error.text, "later release"));
    remove_folder();
}
END_TEST

SUITE("strikes", the_wait_doubles_with_each_strike_however_far_apart, an_hour_of_good_work_forgives,
      strikes_survive_a_restart, version_1_opens_and_damage_is_named)
