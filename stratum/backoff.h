// What the ends of a pool's connections have taught about it: when to try it again, and how.
#pragma once

#include "stratum/session.h"

// Starts as all zeros. Times are on clock_now's clock.
struct backoff {
    double retry_at;         // when to try the pool while no other gives work
    double probe_at;         // when to try it while a less preferred one does
    struct address redirect; // for the next connection alone
    bool lacks_personal;

    const struct dialect *dialect; // NULL for the first that fits
    bool dialect_known;
    struct error wrong_guess; // how the dialects before this one failed

    // Counts since the pool last served well.
    unsigned failures, redirects, reject_runs, wasteful_endings;
    unsigned extranonce_hangups; // in a row

    struct error last_reason;
    double reported_at;
};

// Fills in the dialect, the address and the extensions of the next session.
void backoff_plan(struct backoff *backoff, struct session_setup *setup);

// Learns from a session that has ended. `jitter` is a random number from 0 to 1. Returns how loudly to say
// `news`.
enum notice_level backoff_record(struct backoff *backoff, const struct session *session, double now,
                                 double jitter, struct error *news);

// Learns from a session that was given up for a better pool's.
void backoff_retire(struct backoff *backoff, const struct session *session, double now);
