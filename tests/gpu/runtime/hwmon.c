#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/runtime/sensors.h"
#include "tests/suite.h"

static const struct device card = {.is_gpu = true, .vendor = VENDOR_AMD, .pci = "0000:0a:00.0"};

// Reads the card, whose hwmon folder has the files that the shell's `script` writes.
static bool read_files(const char *script, struct reading *reading, struct error *error)
{
    char root[] = "/tmp/adit-hwmon-XXXXXX", command[1024];
    ck_assert_ptr_nonnull(mkdtemp(root));
    setenv("ADIT_SYSTEM_ROOT", root, 1);
    snprintf(command, sizeof command, "f=%s/sys/bus/pci/devices/%s/hwmon/hwmon7; mkdir -p $f && cd $f && %s",
             root, card.pci, script);
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
    bool read = sensors_read(&card, reading, error);
    snprintf(command, sizeof command, "rm -r %s", root);
    ck_assert_int_eq(system(command), 0); // NOLINT(cert-env33-c)
    return read;
}

START_TEST(the_drivers_units_become_degrees_watts_and_percent)
{
    struct reading reading;
    struct error error;
    ck_assert(read_files("echo 61500 >temp1_input; echo 78000 >temp2_input; echo 90000 >temp3_input;"
                         "echo 142000000 >power1_average; echo 9 >power1_input; echo 102 >pwm1",
                         &reading, &error));
    ck_assert_double_eq(reading.celsius, 61.5);
    ck_assert_double_eq(reading.junction_celsius, 78);
    ck_assert_double_eq(reading.memory_celsius, 90);
    ck_assert_double_eq(reading.watts, 142);
    ck_assert_double_eq(reading.fan_percent, 40);
}
END_TEST

START_TEST(the_clocks_the_limit_and_the_link_in_use_are_read)
{
    struct reading reading;
    struct error error;
    read_files(
        "echo 2105000000 >freq1_input; echo 1000000000 >freq2_input; echo 186000000 >power1_cap; cd ../..;"
        "printf '0: 2.5GT/s, x8 310Mhz \\n1: 5.0GT/s, x1 619Mhz *\\n2: 16.0GT/s, x16\\n' >pp_dpm_pcie;"
        "mkdir -p driver/module; echo 6.7.0 >driver/module/version",
        &reading, &error);
    ck_assert(reading.core_mhz == 2105 && reading.memory_mhz == 1000 && reading.power_limit_watts == 186);
    ck_assert(reading.pcie_generation == 2 && reading.pcie_lanes == 1);
    ck_assert_str_eq(reading.driver, "amdgpu 6.7.0");
    read_files("echo '1: 16.0GT/s, x16 *' >../../pp_dpm_pcie", &reading, &error);
    ck_assert(reading.pcie_generation == 4 && reading.pcie_lanes == 16 && !reading.tells_throttles);
    ck_assert_ptr_nonnull(strstr(reading.driver, "amdgpu of Linux "));
}
END_TEST

START_TEST(what_a_card_lacks_is_unknown)
{
    struct reading reading;
    struct error error;
    ck_assert(read_files("echo -3000 >temp1_input; echo 95000000 >power1_input; : >pwm1", &reading, &error));
    ck_assert_double_eq(reading.celsius, -3);
    ck_assert_double_eq(reading.watts, 95);
    ck_assert(isnan(reading.junction_celsius) && isnan(reading.memory_celsius) && isnan(reading.fan_percent));
}
END_TEST

START_TEST(a_temperature_that_cannot_be_read_is_an_error_with_its_cause)
{
    struct reading reading;
    struct error error;
    ck_assert(!read_files("echo 255 >pwm1", &reading, &error));
    ck_assert_str_eq(error.text,
                     "cannot read the temperature in /sys/bus/pci/devices/0000:0a:00.0/hwmon: No such "
                     "file or directory");
    ck_assert_double_eq(reading.fan_percent, 100);
    ck_assert(!read_files("echo 6x >temp1_input", &reading, &error));
    ck_assert(isnan(reading.celsius));
}
END_TEST

SUITE("hwmon", the_drivers_units_become_degrees_watts_and_percent,
      the_clocks_the_limit_and_the_link_in_use_are_read, what_a_card_lacks_is_unknown,
      a_temperature_that_cannot_be_read_is_an_error_with_its_cause)
