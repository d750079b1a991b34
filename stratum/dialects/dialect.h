// A dialect turns a pool's messages into events, and shares into messages. It does no I/O and reads no clock.
#pragma once

#include <jansson.h>

#include "gpu/base/error.h"
#include "gpu/pow/job.h"
#include "stratum/dialects/refusal.h"
#include "stratum/settings.h"

enum event_kind {
    EVENT_SEND,       // message
    EVENT_RECOGNISED, // the pool does speak this dialect
    EVENT_LOGGED_IN,
    EVENT_ASKED_EXTRANONCE, // the extension that some pools hang up on was asked for
    EVENT_GRANTED_EXTRANONCE,
    EVENT_JOB,     // job, clean; it may come before the login's answer
    EVENT_CANCEL,  // job_id
    EVENT_ANSWER,  // refusal, text, and request or else job_id
    EVENT_MESSAGE, // text: for the operator to know
    EVENT_BLOCK,   // text: the share just sent is also a block
    EVENT_WARNING, // text: something was skipped, and mining goes on
    // These end the connection.
    EVENT_REDIRECT,       // address, whose empty parts stay as they were; wait. The session may decline.
    EVENT_REFUSED,        // text, refusal: why the login was refused
    EVENT_BROKEN,         // text, and any refusal: why no job of this connection can be mined
    EVENT_LACKS_PERSONAL, // text: neither the pool nor the operator names a personalisation
};

// What it points to is lent for the call.
struct event {
    enum event_kind kind;
    const json_t *message;
    struct job *job;
    bool clean;
    const char *job_id;
    uint64_t request;
    enum refusal refusal;
    const char *text;
    struct address address;
    double wait;
};

// What every dialect keeps for a connection. It is the first member of each dialect's own state.
struct dialect_state {
    const struct dialect *dialect;
    const struct stratum_settings *settings;
    const struct pool_settings *pool;
    struct address address; // as connected to
    bool asks_extranonce;
    struct hash256 rig_id; // random, and fixed for the run
    void (*emit)(void *context, const struct event *event);
    void *context;

    struct job *held; // a job that came before something that it needs, such as its target
    json_t *early;    // a list of messages that came before the nonce prefix; may be NULL
};

struct dialect {
    const char *name;
    enum protocol protocol;
    enum ethereum_dialect ethereum_dialect;
    size_t state_size;

    void (*open)(struct dialect_state *state);
    void (*receive)(struct dialect_state *state, const json_t *message);
    // `request` is the id for the message, where the dialect gives shares ids of their own.
    void (*submit)(struct dialect_state *state, const struct share *share, uint64_t request);
    void (*report_rate)(struct dialect_state *state, double hashes_a_second, double now); // may be NULL
};

// The requests of a login have ids below this one.
enum { FIRST_SHARE_REQUEST = 10 };

extern const struct dialect beam_dialect, zcash_dialect, bitcoin_dialect, nicehash_dialect, ethproxy_dialect,
    kawpow_dialect, ergo_dialect;

// The dialects that a pool with these settings may speak, in the order to try them: pass NULL first.
const struct dialect *dialect_next(const struct algo *algo, const struct pool_settings *pool,
                                   const struct dialect *after);

struct dialect_state *dialect_state_create(const struct dialect_state *setup);
void dialect_receive(struct dialect_state *state, const char *line, size_t size);
void dialect_state_destroy(struct dialect_state *state);

// For the dialects.

#define EMIT(state, ...) (state)->emit((state)->context, &(struct event){.kind = __VA_ARGS__})

void dialect_report(struct dialect_state *state, enum event_kind kind, const char *format, ...)
    PRINTF_LIKE(3);

// Reports the share if its hash also meets the network's target.
void dialect_report_block(struct dialect_state *state, const struct share *share);

// These take over the caller's reference.
void dialect_send(struct dialect_state *state, json_t *message);
void dialect_publish_job(struct dialect_state *state, struct job *job, bool clean);
void dialect_skip_job(struct dialect_state *state, struct job *job, const struct error *reason);
void dialect_hold_job(struct dialect_state *state, struct job *job);

// Gives the reference back, and holds no job any more.
struct job *dialect_take_held_job(struct dialect_state *state);

// A new reference to USER, or USER.WORKER where the operator named a worker.
json_t *dialect_login(const struct dialect_state *state);
const char *dialect_password(const struct dialect_state *state);
const char *dialect_agent(void);

// NULL where the element is missing or no string.
const char *text_in(const json_t *array, size_t index);

// Takes NULL.
const char *without_0x(const char *text);

// A new string of 0x and up to 32 bytes in hex.
json_t *with_0x(const uint8_t *bytes, size_t size);

// Readers of a job's fields. A failure completes the sentence "skipped a job: ".
bool read_job_id(struct job *job, const char *text, struct error *error);
bool read_hex(const char *name, const char *text, uint8_t *bytes, size_t size, struct error *error);
bool read_height(struct job *job, const json_t *number, struct error *error);
bool read_hex_target(struct hash256 *target, const char *text, struct error *error);

// The part of the nonce that a pool has fixed.
struct prefix {
    uint8_t bytes[NONCE_MAX];
    unsigned digits;
};
bool read_prefix(struct prefix *prefix, const char *text, size_t digits_max, struct error *error);
void set_prefix(struct job *job, const struct prefix *prefix);
