// A pool's retry state: back-off times, the detected dialect and any pending redirect.
#pragma once

#include "stratum/session.h"

// Starts as all zeros. Times are on the listening clock.
struct backoff {
    double retry_at;         // when to try the pool while no other gives work
    double probe_at;         // when to try it while a less preferred one does
    struct address redirect; // for the next connection alone
    bool lacks_personal;
    bool has_logged_in, has_accepted; // ever, with these settings

    // These matter where an algorithm has more than one dialect. Each may be NULL.
    const struct dialect *dialect;   // for the next connection; NULL for the first that fits
    const struct dialect *proven;    // the pool has answered in it
    const struct dialect *ruled_out; // the pool has said that it does not know its requests
    unsigned silences;               // connections in a row on which the proven dialect got no answer
    struct error wrong_guess;        // how the try just before this one failed

    // Counts since the pool last served well. A wasteful ending is one that came after mining had begun.
    unsigned failures, redirects, reject_runs, wasteful_endings;
    unsigned extranonce_hangups; // in a row

    struct error last_reason;
    double reported_at;
};

// Fills in the dialect, the address and the extensions of the next session.
void backoff_plan(struct backoff *backoff, struct session_setup *setup);

// Learns from a session that has ended. `jitter` is a random number from 0 to 1. Writes a line for the log,
// and returns its level.
enum notice_level backoff_record(struct backoff *backoff, const struct session *session, double now,
                                 double jitter, char line[NOTICE_SIZE]);

// Learns from a session that was given up for a better pool's.
void backoff_retire(struct backoff *backoff, const struct session *session, double now);
