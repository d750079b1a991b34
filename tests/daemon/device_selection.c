// The list of the machine's GPUs.
#include <stdlib.h>
#include <string.h>

#include "daemon/device_selection.h"
#include "tests/config/reading.h"

static const struct device *gpus;
static struct error error;

static void install_card(const char *behaviour)
{
    write_file("0", behaviour);
    setenv("ADIT_STANDIN_GPUS", ".", 1);
}

START_TEST(the_driver_is_asked_once)
{
    install_card("good");
    ck_assert_uint_eq(devices_wait_for_gpus(DRIVER_SECONDS, &gpus, &error), 1);
    write_file("1", "good");
    ck_assert_uint_eq(devices_wait_for_gpus(0, &gpus, &error), 1);
    ck_assert_str_eq(gpus->pci, "0000:00:00.0");
}
END_TEST

START_TEST(a_driver_that_never_answers_is_not_waited_for)
{
    install_card("mute");
    ck_assert_uint_eq(devices_wait_for_gpus(0.05, &gpus, &error), 0);
    ck_assert_ptr_nonnull(strstr(error.text, "needs a reboot"));
}
END_TEST

SUITE("device_selection", the_driver_is_asked_once, a_driver_that_never_answers_is_not_waited_for)
