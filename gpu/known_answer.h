// The known-answer test: a solver runs the one search whose whole result the algorithm's definition gives.
#pragma once

#include "gpu/search.h"

struct search known_search(const struct algo *algo);

struct answer {
    // A solver with buckets of a fixed size drops a record now and then, so a sound one may miss a solution.
    bool is_whole;
    char text[48]; // as in "3 of 3 solutions"
};

// The searcher is prepared for the puzzle of `known_search`. Fails with ERROR_WRONG_RESULT, and says what was
// found, where a result is wrong or too many are missing. Any other error is the solver's, which can then
// only be dropped.
bool known_answer_test(struct searcher *searcher, struct answer *answer, struct error *error);
