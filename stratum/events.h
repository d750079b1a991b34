// What every layer of stratum/ reports upwards: lines for the log, and what became of each share.
#pragma once

enum notice_level { NOTICE_ERROR, NOTICE_WARNING, NOTICE_INFO, NOTICE_DEBUG };

enum outcome {
    OUTCOME_ACCEPTED,
    OUTCOME_REJECTED,
    OUTCOME_STALE,      // the pool said so, or had withdrawn the job before the share could be sent
    OUTCOME_UNANSWERED, // sent, but the time-out or the connection's end came first
    OUTCOME_DROPPED,    // never sent: too many were waiting for an answer
};

struct verdict {
    enum outcome outcome;
    const char *reason; // may be the pool's own text; empty for none
    unsigned worker;
    double difficulty; // the job's
    double work;       // of the job's target
    double round_trip; // seconds; 0 for a share that was not sent
};
