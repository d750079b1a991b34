// The life of one connection to one pool: its login, its jobs and its shares, and the verdict on the pool
// where that stops being of use. What happens next is for the client to say.
#pragma once

#include "stratum/dialects/dialect.h"
#include "stratum/pending.h"
#include "stratum/transport/connection.h"

enum ending {
    ENDING_NONE,
    ENDING_LOST,       // the network or the pool broke the connection, or never made one
    ENDING_FAILED,     // the pool was silent for too long, or sent what cannot be mined
    ENDING_REFUSED,    // the login
    ENDING_REJECTS,    // a run of them
    ENDING_UNANSWERED, // shares
    ENDING_UNUSABLE,   // its job cannot be mined on this rig
    ENDING_REDIRECTED,
    ENDING_LACKS_PERSONAL,
};

// All that it points to outlasts the session. No callback may destroy the session.
struct session_setup {
    uv_loop_t *loop;
    SSL_CTX *tls;
    struct dialect_state state; // all but its callback
    bool guessing;              // the dialect may be the wrong one, which some pools meet with silence

    // The session has logged in, has another job, or has ended.
    void (*changed)(void *context);
    void (*notice)(void *context, enum notice_level level, const char *text);
    void (*verdict)(void *context, const struct verdict *verdict);
    void *context;
};

// Others only read it. Times are on clock_now's clock, and 0 for what has not happened.
struct session {
    struct session_setup setup;
    struct connection *connection;
    struct dialect_state *state;
    struct pending pending;
    char route[ADDRESS_TEXT_SIZE + 64];

    double opened_at, logged_in_at, heard_at;
    double job_at;     // of the last job, or of the login before the first
    double jobless_at; // since when there has been no job to mine
    bool recognised;
    bool extranonce_in_doubt; // the extension was asked for and not granted
    uint64_t next_request, accepted;
    unsigned reject_run, unanswered_run;
    uint64_t burst_second;
    unsigned burst;

    enum ending ending;
    struct error reason;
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
