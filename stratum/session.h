// One connection to one pool: its login, its jobs, its shares and its deadlines. The session decides when the
// connection is of no more use, and says why. What happens next is for the failover to decide.
#pragma once

#include "stratum/dialects/dialect.h"
#include "stratum/pending.h"
#include "stratum/transport/connection.h"

enum { NOTICE_SIZE = 2048 };

enum ending {
    ENDING_NONE,
    ENDING_LOST,       // the network or the pool broke the connection, or never made one
    ENDING_FAILED,     // the pool was silent for too long, or sent what cannot be mined
    ENDING_REFUSED,    // the pool refused the login
    ENDING_REJECTS,    // the pool refused many shares in a row
    ENDING_UNANSWERED, // the pool did not answer shares
    ENDING_UNUSABLE,   // its job cannot be mined on this rig
    ENDING_REDIRECTED,
    ENDING_LACKS_PERSONAL,
};

// All that it points to outlasts the session. No callback may destroy the session.
struct session_setup {
    uv_loop_t *loop;
    struct listening_clock *clock;
    SSL_CTX *tls;
    struct dialect_state state; // all but its callback
    bool guessing;              // the dialect may be the wrong one, which some pools meet with silence

    // What earlier sessions with these settings have shown, so that no advice contradicts it.
    bool has_logged_in, has_accepted;

    // The session has logged in, has another job, or has ended.
    void (*changed)(void *context);
    // `may_flood` marks a line that the pool can cause as often as it likes.
    void (*notice)(void *context, enum notice_level level, const char *text, bool may_flood);
    void (*verdict)(void *context, const struct verdict *verdict);
    void *context;
};

// Others only read it. Times are on the listening clock, and 0 for what has not happened.
struct session {
    struct session_setup setup;
    struct connection *connection;
    struct dialect_state *state;
    struct pending pending;
    char route[ADDRESS_TEXT_SIZE + 64];

    double opened_at, logged_in_at, heard_at;
    double progress_at;       // of the last step of the login, job or accepted share
    double jobless_at;        // since when there has been no job to mine
    bool recognised;          // the pool has shown that it speaks the dialect
    bool extranonce_in_doubt; // mining.extranonce.subscribe was sent and not granted
    uint64_t next_request, accepted;
    unsigned reject_run, unanswered_run;
    unsigned wrong_hashes; // the refusals in this run of rejects that may mean a wrong hash
    uint64_t burst_second;
    unsigned burst;

    enum ending ending;
    struct error reason;
    enum refusal refusal; // where the pool's refusal of a request ended the session
    struct address redirect;
    double redirect_wait;
};

struct session *session_open(const struct session_setup *setup);

// NULL unless the session is logged in and has a job.
struct job *session_job(const struct session *session);

// Returns false, having done nothing, where the share's job is not a live one of this session.
bool session_submit(struct session *session, const struct share *share);

// Ends the session if the job is a live one of it.
void session_refuse_job(struct session *session, const struct job *job, const char *reason);

void session_report_rate(struct session *session, double hashes_a_second);

// The owner calls this often, for the deadlines.
void session_tick(struct session *session, double now);

// Gives the verdicts that are still owed.
void session_destroy(struct session *session);

struct verdict verdict_of(enum outcome outcome, const char *reason, const struct job *job, unsigned worker);
