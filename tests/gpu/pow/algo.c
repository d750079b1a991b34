#include <stdio.h>

#include "gpu/pow/algo.h"
#include "tests/suite.h"

START_TEST(finds_names_and_aliases_in_any_case)
{
    ck_assert_str_eq(algo_find("BeamHash3")->name, "beamhash3");
    ck_assert_str_eq(algo_find("EQUI144_5")->name, "equihash144_5");
    ck_assert_ptr_null(algo_find("beamhash4"));
    ck_assert_ptr_null(algo_find("beamhash"));
    ck_assert_ptr_null(algo_find(""));
}
END_TEST

START_TEST(no_name_belongs_to_two_algorithms)
{
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        char names[256], *rest = names;
        snprintf(names, sizeof names, "%s %s", algo->name, algo->aliases ? algo->aliases : algo->name);
        while (rest)
            ck_assert_ptr_eq(algo_find(strsep(&rest, " ")), algo);
    }
}
END_TEST

START_TEST(every_algorithm_fits_the_buffers)
{
    const struct algo *algo;
    for (size_t i = 0; (algo = algo_at(i)); i++) {
        ck_assert_uint_le(algo->header_size, HEADER_MAX);
        ck_assert_uint_le(algo->nonce_size, NONCE_MAX);
        ck_assert_uint_le(algo->solution_size, SOLUTION_MAX);
        ck_assert(algo->candidate_words >= 1 && algo->candidate_words <= CANDIDATE_WORDS_MAX);
        ck_assert(!algo->personal || strlen(algo->personal) == PERSONAL_SIZE);
        ck_assert(algo->encode && algo->verify && algo->rough_rate.cpu > 0 && algo->rough_rate.gpu > 0);
    }
}
END_TEST

START_TEST(beam_follows_the_height)
{
    ck_assert_str_eq(algo_of_beam(321320, beam_mainnet_forks)->name, "beamhash1");
    ck_assert_str_eq(algo_of_beam(321321, beam_mainnet_forks)->name, "beamhash2");
    ck_assert_str_eq(algo_of_beam(777776, beam_mainnet_forks)->name, "beamhash2");
    ck_assert_str_eq(algo_of_beam(777777, beam_mainnet_forks)->name, "beamhash3");
    ck_assert_str_eq(algo_of_beam(29, (struct beam_forks){30, 30})->name, "beamhash1");
    ck_assert_str_eq(algo_of_beam(30, (struct beam_forks){30, 30})->name, "beamhash3");
    ck_assert_str_eq(algo_of_beam(0, (struct beam_forks){0, 0})->name, "beamhash3");
}
END_TEST

START_TEST(an_error_can_add_to_its_own_text)
{
    struct error error;
    ck_assert(!fail(&error, "no %s", "room"));
    fail(&error, "gpu%d: %s", 1, error.text);
    ck_assert_str_eq(error.text, "gpu1: no room");
}
END_TEST

SUITE("algo", finds_names_and_aliases_in_any_case, no_name_belongs_to_two_algorithms,
      every_algorithm_fits_the_buffers, beam_follows_the_height, an_error_can_add_to_its_own_text)
