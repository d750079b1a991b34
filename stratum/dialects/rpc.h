// What the dialects that descend from Bitcoin's stratum share: subscribe, authorize, replies, and the pool's
// own requests.
#pragma once

#include "stratum/dialects/dialect.h"

struct rpc_method {
    const char *name;
    void (*take)(struct dialect_state *state, const json_t *params);
};

struct rpc_rules {
    // Reads the result of mining.subscribe.
    bool (*subscribed)(struct dialect_state *state, const json_t *result, struct error *error);
    const struct rpc_method *methods; // ends with a row of zeros
    size_t extranonce_digits_max;     // for rpc_read_extranonce
};

// The first member of such a dialect's state.
struct rpc {
    struct dialect_state state;
    const struct rpc_rules *rules;
    bool subscribed, logged_in;
    struct prefix extranonce; // for the jobs that follow
    bool has_difficulty;      // the pool has sent one
    double difficulty;        // for the jobs that follow; 1 until then
};

// These take over the reference to `params`.
void rpc_subscribe(struct dialect_state *state, const struct rpc_rules *rules, json_t *params);
void rpc_request(struct dialect_state *state, uint64_t id, const char *method, json_t *params);

void rpc_receive(struct dialect_state *state, const json_t *message);

// Takes mining.set_difficulty, and gives a job the target that it stands for.
void rpc_take_difficulty(struct dialect_state *state, const json_t *params);
void rpc_set_target(const struct rpc *rpc, struct job *job);

// For the dialects whose extranonce is the start of a nonce of 8 bytes. Some pools also say how many bytes
// are left, but that follows from the extranonce.
bool rpc_read_extranonce(struct dialect_state *state, const char *text, struct error *error);
bool rpc_subscribed_with_extranonce(struct dialect_state *state, const json_t *result, struct error *error);
void rpc_take_extranonce(struct dialect_state *state, const json_t *params);

// Any JSON-RPC reply.
struct reply {
    uint64_t id; // 0 where it has no number
    const json_t *result;
    enum refusal refusal;
    json_int_t code;  // of the error; 0 for none
    char reason[768]; // empty for a success, and for a refusal that gives none
};
struct reply reply_read(const json_t *message);
const char *reply_reason(const struct reply *reply);
