#include <string.h>

#include "tests/config/reading.h"

START_TEST(every_name_of_a_device_is_understood)
{
    static const struct {
        const char *text;
        struct device_choice choice;
    } cases[] = {
        {"11", {CHOICE_NUMBER, 11, "11"}},
        {"GPU3", {CHOICE_NUMBER, 3, "3"}},
        {"0000:0a:00.0", {CHOICE_PCI, 0, "0000:0a:00.0"}},
        {"00000001:AF:1F.7", {CHOICE_PCI, 0, "0001:af:1f.7"}},
        {"10:00.0", {CHOICE_PCI, 0, "0000:10:00.0"}},
        {"10:0", {CHOICE_PCI, 0, "0000:0a:00.0"}},
        {"gpu-8F6A", {CHOICE_UUID, 0, "GPU-8f6a"}},
        {"GPU-8f6a2c1e-0000-1111-2222-333344445555",
         {CHOICE_UUID, 0, "GPU-8f6a2c1e-0000-1111-2222-333344445555"}},
        {"CPU", {CHOICE_CPU, 0, "cpu"}},
        {"cpu:12", {CHOICE_CPU, 12, "cpu:12"}},
        {"RTX 3070", {CHOICE_MODEL, 0, "RTX 3070"}},
        {"1060~6GB", {CHOICE_MODEL, 0, "1060 6GB"}},
        {"580", {CHOICE_MODEL, 0, "580"}},
        {"8gb", {CHOICE_SIZE, 8, "8G"}},
        {"6G+", {CHOICE_SIZE, 6, "6G+"}},
        {"AMD", {CHOICE_VENDOR, VENDOR_AMD, "amd"}},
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
        const struct config *config = accepted(formatted("--devices %s " MINING, lists[i]));
        ck_assert_uint_eq(config->device_count, 3);
        ck_assert(config->devices[0].number == 0 && config->devices[2].number == 2);
    }
    ck_assert_uint_eq(accepted(MINING "-d all")->device_count, 0);
}
END_TEST

START_TEST(what_names_no_device_is_refused)
{
    static const char *const bad[] = {"-1",    "0-3",  "256",   "cpu:0",   "cpu:", "cpus",   "0a:00",
                                      "256:0", "1:32", "1:2:3", "0:0:0.8", "GPU-", "GPU-xy", "0,intel"};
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

START_TEST(a_model_or_a_size_names_just_its_cards)
{
    static const struct {
        const char *choice, *name;
        unsigned mebibytes;
        bool matches;
    } cases[] = {
        {"RTX 3070", "NVIDIA GeForce RTX 3070", 0, true},
        {"rtx3070", "NVIDIA GeForce RTX 3070", 0, true},
        {"3070", "NVIDIA GeForce RTX 3070 Ti", 0, false},
        {"3070ti", "NVIDIA GeForce RTX 3070 Ti", 0, true},
        {"4070 Ti", "NVIDIA GeForce RTX 4070 Ti SUPER", 0, false},
        {"RTX 30", "NVIDIA GeForce RTX 3070", 0, false},
        {"580", "AMD Radeon RX 5800", 0, false},
        {"7900 XT", "AMD Radeon RX 7900 XTX", 0, false},
        {"GTX 1060", "NVIDIA GeForce GTX 1060 6GB", 0, true},
        {"A100", "NVIDIA A100-SXM4-40GB", 0, true},
        {"8G", "", 7840, true},
        {"8G", "", 8192, true},
        {"8G", "", 10018, false},
        {"4G", "", 3717, true},
        {"24G", "", 24124, true},
        {"6G+", "", 7840, true},
        {"6G+", "", 3717, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct device gpu = {.is_gpu = true, .memory_bytes = (size_t)cases[i].mebibytes * MIB};
        struct device_choice choice;
        snprintf(gpu.name, sizeof gpu.name, "%s", cases[i].name);
        ck_assert(device_choice_read(cases[i].choice, &choice));
        ck_assert_msg(device_choice_matches(&choice, &gpu) == cases[i].matches, "case %zu", i);
    }
    ck_assert_uint_eq(accepted(MINING "-d RTX 3070, RTX 3080,8G 4G -v")->device_count, 4);
}
END_TEST

SUITE("device choices", a_model_or_a_size_names_just_its_cards, every_name_of_a_device_is_understood,
      a_list_has_commas_or_spaces, what_names_no_device_is_refused)
