// A file of Check tests ends with SUITE("name", test, ...), which is all that the runner needs to find them.
#pragma once

#include <check.h>
#undef fail /* Check's old spelling of ck_abort; the name is ours, in gpu/base/error.h */
#include <stdint.h>

#include "gpu/base/error.h"

void suite_register(const char *name, const TTest *const *tests, size_t count);

#define SUITE(name, ...)                                                                                     \
    __attribute__((constructor)) static void register_tests(void)                                            \
    {                                                                                                        \
        const TTest *const tests[] = {__VA_ARGS__};                                                          \
        suite_register(name, tests, COUNT_OF(tests));                                                        \
    }

// SplitMix64, so that a property test draws the same cases on every run.
static inline uint64_t draw(uint64_t *seed)
{
    uint64_t z = *seed += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}
