#include "stratum/dialects/refusal.h"

#include "tests/suite.h"

START_TEST(the_words_of_real_pools_are_read)
{
    static const struct {
        const char *text;
        enum refusal refusal;
    } cases[] = {
        {"Job '1' not found", REFUSAL_STALE},
        {"job ab3f does not exist", REFUSAL_STALE},
        {"JobNotFound", REFUSAL_STALE},
        {"JOB_NOT_FOUND", REFUSAL_STALE},
        {"Work not found", REFUSAL_STALE},
        {"unknown-work", REFUSAL_STALE},
        {"Invalid job id", REFUSAL_STALE},
        {"Block expired", REFUSAL_STALE},
        {"stale-prevblk", REFUSAL_STALE},
        {"Worker not found", REFUSAL_OTHER},
        {"Unknown worker", REFUSAL_OTHER},
        {"Duplicate share", REFUSAL_OTHER},
        {"Session expired", REFUSAL_LOGIN},
        {"Invalid login", REFUSAL_LOGIN},
        {"You are blacklisted", REFUSAL_LOGIN},
        {"Invalid Share", REFUSAL_WRONG_HASH},
        {"invalid solution for job 5", REFUSAL_WRONG_HASH},
        {"low difficulty share (0.5)", REFUSAL_WRONG_HASH},
        {"bad mix-hash", REFUSAL_WRONG_HASH},
        {"Method not found", REFUSAL_METHOD},
        {"Unsupported request eth_submitLogin", REFUSAL_METHOD},
        {"rejected", REFUSAL_BARE},
        {"Closed for repairs", REFUSAL_OTHER},
        {"", REFUSAL_BARE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(refusal_read(cases[i].text, REFUSAL_BARE) == cases[i].refusal, "%s", cases[i].text);
}
END_TEST

START_TEST(the_code_counts_only_where_the_words_settle_nothing)
{
    ck_assert_int_eq(refusal_read("Gone", REFUSAL_STALE), REFUSAL_STALE);
    ck_assert_int_eq(refusal_read(NULL, REFUSAL_STALE), REFUSAL_STALE);
    ck_assert_int_eq(refusal_read("Invalid Share", REFUSAL_STALE), REFUSAL_WRONG_HASH);
    ck_assert_int_eq(refusal_read("duplicate", REFUSAL_STALE), REFUSAL_OTHER);
}
END_TEST

SUITE("stratum/refusal", the_words_of_real_pools_are_read,
      the_code_counts_only_where_the_words_settle_nothing)
