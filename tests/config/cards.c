#include <string.h>

#include "tests/config/reading.h"

#define CARD(number, model, gibibytes)                                                                       \
    {                                                                                                        \
        .is_gpu = true, .label = "gpu" #number, .name = "NVIDIA GeForce " model,                             \
        .pci = "0000:0" #number ":00.0", .uuid = "GPU-ab" #number, .memory_bytes = (size_t)(gibibytes) << 30 \
    }

static const struct device rig[] = {CARD(0, "RTX 3070", 8), CARD(1, "RTX 3070", 8), CARD(2, "GTX 1650", 4)};

static char warning[WARNING_SIZE];

static const struct config *fitting(const char *options)
{
    const struct config *config = accepted(formatted(MINING "%s", options));
    struct error error;
    bool fits = cards_check(config, rig, COUNT_OF(rig), warning, &error);
    ck_assert_msg(fits, "%s: %s", options, error.text);
    return config;
}

static void misfit(const char *options, const char *expected)
{
    struct error error;
    ck_assert_msg(
        !cards_check(accepted(formatted(MINING "%s", options)), rig, COUNT_OF(rig), warning, &error),
        "%s fits", options);
    ck_assert_msg(strstr(error.text, expected), "'%s' lacks '%s'", error.text, expected);
}

// The setting's values for the three cards.
static const char *values(const char *options, enum card_setting setting)
{
    const struct config *config = fitting(options);
    int found[COUNT_OF(rig)];
    for (size_t i = 0; i < COUNT_OF(rig); i++)
        found[i] = card_settings_for(config, &rig[i]).tuning.values[setting];
    return formatted("%d %d %d", found[0], found[1], found[2]);
}

START_TEST(other_miners_names_keep_their_meanings)
{
    static const struct {
        const char *options;
        enum card_setting setting;
        const char *values;
    } cases[] = {
        {"--pl 150,120,75", CARD_POWER_LIMIT, "150 120 75"},
        {"-pl 150W", CARD_POWER_LIMIT, "150 150 150"},
        {"--cclk 1500,*,1200", CARD_CORE_CLOCK, "1500 0 1200"},
        {"--lock-cclock 1500,0,X", CARD_CORE_CLOCK, "1500 0 0"},
        {"--lock_cclock 1400 1400 1300", CARD_CORE_CLOCK, "1400 1400 1300"},
        {"--mclk 810", CARD_MEMORY_CLOCK, "810 810 810"},
        {"--lock-mclock _,5001,_", CARD_MEMORY_CLOCK, "0 5001 0"},
        {"--coff +150", CARD_CORE_OFFSET, "150 150 150"},
        {"--cclock -100, -200, 50", CARD_CORE_OFFSET, "-100 -200 50"},
        {"--moff 2000", CARD_MEMORY_OFFSET, "2000 2000 2000"},
        {"--mclock 1100 -500 0", CARD_MEMORY_OFFSET, "1100 -500 0"},
        {"--fan-control 70%,auto,80", CARD_FAN, "70 0 80"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(values(cases[i].options, cases[i].setting), cases[i].values);
    ck_assert(!cards_are_tuned(fitting("--pl 0 --fan off --temp-stop 80")) &&
              cards_are_tuned(fitting("--fan 50")));
}
END_TEST

START_TEST(what_could_harm_a_card_is_refused)
{
    static const char *const cases[][2] = {
        {"--cclock 1500", "is an offset, but 1500 looks like a clock"},
        {"--cclk 150", "looks like an offset"},
        {"--cclk +250", "looks like an offset"},
        {"--mclk -500", "looks like an offset"},
        {"--pl 70%", "takes watts"},
        {"--pl -10", "takes watts"},
        {"--pl 70 70 80", "GMiner's, and in percent"},
        {"--pl 150 --pl 120", "give one list"},
        {"--pl 150,,120", "value 2 of the list is empty"},
        {"--pl 150.5", "'150.5' is not a whole number"},
        {"--pl ''", "is not a whole number"},
        {"--fan t:67", "does not steer a fan"},
        {"--fan 101", "from 1 to 100"},
        {"--gpuclock 1500", "miners mean different things"},
        {"--temp-limit tm[100-110]", "--memory-temp-stop"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        refused(formatted(MINING "%s", cases[i][0]), cases[i][1]);
}
END_TEST

START_TEST(a_list_goes_along_the_devices_or_the_rig)
{
    ck_assert_str_eq(values("-d 0,2 --pl 150,75", CARD_POWER_LIMIT), "150 0 75");
    ck_assert_str_eq(values("-d 2,0 --pl 75,150", CARD_POWER_LIMIT), "150 0 75");
    ck_assert_str_eq(values("-d 8G --pl 150,140,*", CARD_POWER_LIMIT), "150 140 0");
    write_file("f", "devices = 1,2\npower-limit = 140, 75\n");
    ck_assert_str_eq(values("-c f --instance 2", CARD_POWER_LIMIT), "0 140 75");
    misfit("--pl 150,120", "--pl: has 2 values, but this rig has 3 cards, gpu0 to gpu2");
    misfit("--temp-stop 80,80,80,*", "has 4 values");
    misfit("-d 2,1,0 --pl 75,140,150", "value 1 may be for gpu2, as --devices has it, or for gpu0");
}
END_TEST

static bool fits_rig(const char *options, const struct device *gpus, size_t count)
{
    return cards_check(accepted(formatted(MINING "%s", options)), gpus, count, warning, &(struct error){0});
}

START_TEST(a_card_that_is_gone_stops_no_other)
{
    const struct device with_gap[] = {rig[0], rig[2]};
    ck_assert(fits_rig("--pl 150,*,75", with_gap, 2) && fits_rig("--pl 150,140,75", with_gap, 2));
    ck_assert(!fits_rig("--pl 150,75", with_gap, 2));

    const struct device last_is_missing[] = {rig[0], rig[1], CARD(2, "GTX 1650", 0)};
    ck_assert(fits_rig("--pl 150,140,75", last_is_missing, 3) &&
              fits_rig("--pl 150,140", last_is_missing, 3));
    write_file("f", "[gpu 4G]\nfan = 50\n");
    ck_assert(fits_rig("-c f", last_is_missing, 3) && !fits_rig("-c f", rig, 2));
}
END_TEST

START_TEST(the_narrowest_section_of_the_last_source_wins)
{
    write_file(
        "f", "pl = 200\n[gpu 1]\npl = 110\n[GPU \"rtx 3070\"]\npl = 130\nlayout = lean\n[gpu 8G]\npl = 140\n"
             "[gpu 02:00.0]\nfan = 60\n[GPU-AB0]\nfan = 70\n");
    ck_assert_str_eq(values("-c f", CARD_POWER_LIMIT), "130 110 200");
    ck_assert_str_eq(values("-c f", CARD_FAN), "70 0 60");
    ck_assert_str_eq(values("-c f --pl 99", CARD_POWER_LIMIT), "99 99 99");
    ck_assert_str_eq(values("-c f --pl *,off,75", CARD_POWER_LIMIT), "130 0 75");
    struct card_settings first = card_settings_for(fitting("-c f"), &rig[0]);
    struct card_settings last = card_settings_for(fitting("-c f"), &rig[2]);
    ck_assert(strcmp(first.layout, "lean") == 0 && !*last.layout);
}
END_TEST

START_TEST(a_section_must_match_one_way)
{
    static const char *const cases[][2] = {
        {"[gpu 3]\nfan = 50", "f:2: fan: [gpu 3] matches no card; this rig has gpu0 to gpu2"},
        {"[gpu RTX 3070]\nfan = 50\n[gpu GTX 1560]\nfan = 50",
         "no section matches gpu2 (NVIDIA GeForce GTX 1650"},
        {"[gpu 0]\nfan = 50\n[gpu 00:00.0]\nfan = 60", "f:4: fan: gpu0 has another value at f:2: fan"},
        {"[gpu GPU-ab]\nfan = 50", "matches both gpu0 and gpu1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("f", cases[i][0]);
        misfit("-c f", cases[i][1]);
    }
    // A farm's config has sections for models that other rigs have.
    write_file("f", "[gpu 3070]\nfan = 50\n[gpu 1650]\nfan = 60\n[gpu 4090]\nfan = 70\n");
    ck_assert_str_eq(values("-c f", CARD_FAN), "50 50 60");
    ck_assert_ptr_nonnull(strstr(warning, "[gpu 4090] matches no card"));
    write_file("f", "[gpu 0]\nfan = 50,60\n");
    refused(MINING "-c f", "takes one value in a [gpu] section");
}
END_TEST

START_TEST(a_card_pauses_at_90_unless_told_otherwise)
{
    static const struct {
        const char *options;
        unsigned stop, start;
        bool is_default;
    } cases[] = {
        {"", 90, 80, true},
        {"--temp-start 60", 90, 60, true},
        {"--temp-stop 80", 80, 70, false},
        {"--tstop 80 --tstart 79", 80, 79, false},
        {"--temp-stop off", 0, 0, false},
        {"--tstop 0 --tstart 0", 0, 0, false},
        {"--temp-limit tc[60-70]", 70, 60, false},
        {"--templimit 75 70 70", 75, 65, false},
        {"-c f", 70, 60, false},
    };
    write_file("f", "temp-stop = 85\ntemp-start = 75\n[gpu 0]\ntemp-stop = 70\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct card_settings card = card_settings_for(fitting(cases[i].options), rig);
        ck_assert_msg(card.temp_stop == cases[i].stop && card.temp_start == cases[i].start &&
                          card.temp_stop_is_default == cases[i].is_default && card.memory_temp_stop == 105,
                      "%s: %u, %u", cases[i].options, card.temp_stop, card.temp_start);
    }
    ck_assert_uint_eq(card_settings_for(fitting(""), &(struct device){.label = "cpu"}).temp_stop, 0);
    refused(MINING "--temp-stop 80 --temp-start 80", "--temp-start: needs a temp-stop that is higher");
    refused(MINING "--temp-start 95", "needs a temp-stop that is higher; it is 90");
}
END_TEST

SUITE("card settings", other_miners_names_keep_their_meanings, what_could_harm_a_card_is_refused,
      a_list_goes_along_the_devices_or_the_rig, a_card_that_is_gone_stops_no_other,
      the_narrowest_section_of_the_last_source_wins, a_section_must_match_one_way,
      a_card_pauses_at_90_unless_told_otherwise)
