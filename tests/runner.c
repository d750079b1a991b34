// Runs every registered suite. CK_RUN_SUITE=name picks one.
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>

#include "tests/suite.h"

// Only a hang should meet this, even under a sanitizer on a busy machine.
enum { TEST_SECONDS_MAX = 180 };

static SRunner *runner;

void suite_register(const char *name, const TTest *const *tests, size_t count)
{
    TCase *cases = tcase_create(name);
    tcase_set_timeout(cases, TEST_SECONDS_MAX);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(cases, tests[i]);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, cases);
    if (runner)
        srunner_add_suite(runner, suite);
    else
        runner = srunner_create(suite);
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    if (sodium_init() < 0 || !runner)
        return EXIT_FAILURE;
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
