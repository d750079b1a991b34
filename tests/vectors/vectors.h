// Reads the files of outside test vectors in $ADIT_SHARED/vectors, which are not part of this repository.
#pragma once

#include <jansson.h>

#include "tests/gpu/fixtures.h"
#include "tests/suite.h"

// Calls `check` for each entry of a list, which must not be empty.
void for_each_vector(const char *file, const char *list, void (*check)(const json_t *entry));

#define VECTOR_TEST(name, file, list, check)                                                                 \
    START_TEST(name)                                                                                         \
    {                                                                                                        \
        for_each_vector(file, list, check);                                                                  \
    }                                                                                                        \
    END_TEST

// NULL where the entry has no such member.
const char *text_at(const json_t *entry, const char *key);
double number_at(const json_t *entry, const char *key);
bool flag_at(const json_t *entry, const char *key);

bool proof_from_vector(struct proof *proof, const json_t *entry);
