#include <string.h>

#include "tests/config/reading.h"

START_TEST(every_name_of_a_device_is_understood)
{
    static const struct {
        const char *text;
        struct device_choice choice;
    } cases[] = {
        {"11", {CHOICE_NUMBER, 11, ""}},
        {"GPU3", {CHOICE_NUMBER, 3, ""}},
        {"0000:0a:00.0", {CHOICE_PCI, 0, "0000:0a:00.0"}},
        {"00000001:AF:1F.7", {CHOICE_PCI, 0, "0001:af:1f.7"}},
        {"10:00.0", {CHOICE_PCI, 0, "0000:10:00.0"}},
        {"10:0", {CHOICE_PCI, 0, "0000:0a:00.0"}},
        {"gpu-8F6A", {CHOICE_UUID, 0, "GPU-8f6a"}},
        {"GPU-8f6a2c1e-0000-1111-2222-333344445555",
         {CHOICE_UUID, 0, "GPU-8f6a2c1e-0000-1111-2222-333344445555"}},
        {"CPU", {CHOICE_CPU, 0, ""}},
        {"cpu:12", {CHOICE_CPU, 12, ""}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct config *config = accepted(formatted(MINING "-d %s", cases[i].text));
        ck_assert_uint_eq(config->device_count, 1);
        ck_assert_mem_eq(&config->devices[0], &cases[i].choice, sizeof cases[i].choice);
    }
}
END_TEST

START_TEST(a_list_has_commas_or_spaces)
{
    static const char *const lists[] = {"0,2,2", "0 2 2", "0, 2, 2", "0 2,2"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct config *config = accepted(formatted("-d 5 --devices %s " MINING, lists[i]));
        ck_assert_uint_eq(config->device_count, 3);
        ck_assert(config->devices[0].number == 0 && config->devices[2].number == 2);
    }
    ck_assert_uint_eq(accepted(MINING "-d 0 -d all")->device_count, 0);
}
END_TEST

START_TEST(what_names_no_device_is_refused)
{
    static const char *const bad[] = {"-1",    "0-3",  "256",   "cpu:0",   "cpu:", "cpus",   "0a:00",
                                      "256:0", "1:32", "1:2:3", "0:0:0.8", "GPU-", "GPU-xy", "0,amd"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        refused(formatted(MINING "-d %s", bad[i]), "is not a device");
    refused(MINING "-d ,", "names no device");
    char list[256] = "0", *end = list + 1;
    for (int i = 1; i < DEVICE_CHOICES_MAX; i++)
        end = stpcpy(end, ",0");
    ck_assert_uint_eq(accepted(formatted(MINING "-d %s", list))->device_count, 64);
    refused(formatted(MINING "-d %s,0", list), "more than 64 devices");
}
END_TEST

SUITE("device choices", every_name_of_a_device_is_understood, a_list_has_commas_or_spaces,
      what_names_no_device_is_refused)
