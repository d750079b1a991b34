// What a pool means when it refuses a request. Pools agree on few error codes, and some use one code for two
// things, so the words count first.
#pragma once

#include "stratum/events.h"

enum refusal {
    REFUSAL_NONE,       // the request succeeded
    REFUSAL_BARE,       // it gives no reason at all
    REFUSAL_OTHER,      // its reason is none of those below
    REFUSAL_STALE,      // the share's job has ended
    REFUSAL_WRONG_HASH, // the share does not solve the job as the pool computes it
    REFUSAL_LOGIN,      // the wallet or account
    REFUSAL_METHOD,     // the pool does not know the request
};

// `by_code` is what the dialect makes of the error's code, for a text that settles nothing. Takes NULL.
enum refusal refusal_read(const char *text, enum refusal by_code);

static inline enum outcome refusal_outcome(enum refusal refusal)
{
    if (refusal == REFUSAL_NONE)
        return OUTCOME_ACCEPTED;
    return refusal == REFUSAL_STALE ? OUTCOME_STALE : OUTCOME_REJECTED;
}
