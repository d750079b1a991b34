// AMD's cards, on a made-up /sys. tests/e2e/test_tuning.py has NVIDIA's.
#include "daemon/tuning/card_tuning.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/tuning/plan.h"
#include "gpu/runtime/hwmon.h"
#include "gpu/runtime/sysfs.h"
#include "tests/suite.h"

static const struct device card = {.is_gpu = true, .vendor = VENDOR_AMD, .pci = "0000:0a:00.0"};

static void shell(const char *script)
{
    ck_assert_int_eq(system(script), 0); // NOLINT(cert-env33-c)
}

static void make_card(void)
{
    char root[] = "/tmp/adit-tuning-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    setenv("ADIT_SYSTEM_ROOT", root, 1);
    shell("f=$ADIT_SYSTEM_ROOT/sys/bus/pci/devices/0000:0a:00.0/hwmon/hwmon3; mkdir -p $f && cd $f &&"
          "echo 90000000 >power1_cap_min; echo 203000000 >power1_cap_max; echo 186000000 >power1_cap;"
          "echo 0 >pwm1_min; echo 255 >pwm1_max; echo 80 >pwm1; echo 2 >pwm1_enable");
}

static void remove_card(void)
{
    shell("rm -r $ADIT_SYSTEM_ROOT");
}

// Returns the failure, which is empty after a success.
static const char *tune(struct tuning wanted)
{
    static struct tuning_plan plan = {.count = 1, .seconds = 60};
    plan.steps[0] = (struct tuning_step){.card = card, .wanted = wanted};
    tuning_plan_run(&plan);
    return plan.steps[0].failure;
}

static void expect_files(double microwatts, double fan_mode)
{
    ck_assert_double_eq(sysfs_number(card.pci, HWMON("power1_cap")), microwatts);
    ck_assert_double_eq(sysfs_number(card.pci, HWMON("pwm1_enable")), fan_mode);
}

START_TEST(an_amd_card_gets_its_cap_and_fan_and_is_restored)
{
    make_card();
    ck_assert_str_eq(tune((struct tuning){{[CARD_POWER_LIMIT] = 120, [CARD_FAN] = 60}}), "");
    expect_files(120e6, 1);
    ck_assert_double_eq(sysfs_number(card.pci, HWMON("pwm1")), 153);
    ck_assert_str_eq(tune((struct tuning){0}), "");
    expect_files(186e6, 2);
    remove_card();
}
END_TEST

START_TEST(an_amd_card_gets_all_of_its_settings_or_none)
{
    make_card();
    ck_assert_str_eq(tune((struct tuning){{[CARD_POWER_LIMIT] = 80, [CARD_FAN] = 60}}),
                     "power-limit 80 W is outside this card's range, 90 to 203 W");
    expect_files(186e6, 2);
    ck_assert_ptr_nonnull(strstr(tune((struct tuning){{[CARD_POWER_LIMIT] = 120, [CARD_CORE_OFFSET] = 50}}),
                                 "adit sets only power-limit and fan"));
    expect_files(186e6, 2);
    remove_card();
}
END_TEST

SUITE("card tuning", an_amd_card_gets_its_cap_and_fan_and_is_restored,
      an_amd_card_gets_all_of_its_settings_or_none)
