#include "daemon/status/format.h"

#include "tests/suite.h"

START_TEST(hashes_get_prefixes_and_solutions_do_not)
{
    ck_assert_str_eq(rate_text(algo_find("sha256d"), 7.214e9).text, "7.21 GH/s");
    ck_assert_str_eq(rate_text(algo_find("etchash"), 355e6).text, "355.0 MH/s");
    ck_assert_str_eq(rate_text(algo_find("scrypt"), 0).text, "0.00 H/s");
    ck_assert_str_eq(rate_text(algo_find("momentum"), 1234.56).text, "1234.6 sol/s");
    ck_assert_str_eq(duration_text(119.4).text, "119 s");
    ck_assert_str_eq(duration_text(3599).text, "59 min");
    ck_assert_str_eq(duration_text(3900).text, "1 h 05 min");
    ck_assert_str_eq(duration_text(200000).text, "2 d 7 h");
}
END_TEST

SUITE("format", hashes_get_prefixes_and_solutions_do_not)
