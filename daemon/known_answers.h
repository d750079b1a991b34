// For each algorithm, one search whose whole result is known.
#pragma once

#include "daemon/searcher.h"

enum answer {
    ANSWER_WHOLE,
    ANSWER_PARTIAL, // all valid, but a few are missing, as fixed buckets allow now and then
    ANSWER_WRONG,
    ANSWER_FAULT, // the solver failed, and can only be dropped
};

// The Ethash family's is of epoch 0.
struct search known_search(const struct algo *algo);

// Runs that search on a searcher that suits it. `account` says what was found, or the fault.
enum answer known_answer_test(struct searcher *searcher, struct error *account);
