#include "gpu/pow/algo.h"
#include "tests/suite.h"

START_TEST(finds_names_and_aliases_in_any_case)
{
    ck_assert_str_eq(algo_find("BeamHash3")->name, "beamhash3");
    ck_assert_str_eq(algo_find("EQUI144_5")->name, "equihash144_5");
    ck_assert_ptr_null(algo_find("beamhash4"));
    ck_assert_ptr_null(algo_find(""));
}
END_TEST

SUITE("algo", finds_names_and_aliases_in_any_case)
