#include "stratum/dialects/rpc.h"

#include <stdlib.h>
#include <string.h>

enum { REQUEST_SUBSCRIBE = 1, REQUEST_AUTHORIZE, REQUEST_EXTRANONCE };
enum { CODE_STALE = 21 };

// The hashes or solutions that a share may be said to take. Less than one is in use, and means every hash.
static const double work_min = 0x1p-32, work_max = 0x1p255;

// Pools write ids and ports as numbers or as strings.
static double number_of(const json_t *value)
{
    return json_is_string(value) ? strtod(json_string_value(value), NULL) : json_number_value(value);
}

static bool says_stale(const char *text)
{
    return strcasestr(text, "stale") || strcasestr(text, "job not found") || strcasestr(text, "expired");
}

struct reply reply_read(const json_t *message)
{
    double id = number_of(json_object_get(message, "id"));
    struct reply reply = {.id = id >= 1 && id < 0x1p53 ? (uint64_t)id : 0,
                          .result = json_object_get(message, "result"),
                          .outcome = OUTCOME_ACCEPTED};
    const json_t *error = json_object_get(message, "error");
    if ((!error || json_is_null(error)) && reply.result && !json_is_null(reply.result) &&
        !json_is_false(reply.result))
        return reply;

    const json_t *code = json_is_array(error) ? json_array_get(error, 0) : json_object_get(error, "code");
    const json_t *places[] = {error, json_array_get(error, 1), json_object_get(error, "message"),
                              json_object_get(message, "reject-reason")};
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !text; i++)
        text = json_string_value(places[i]);
    if (json_is_integer(code))
        fail(&reply.reason, "%s (code %lld)", text ? text : "no reason given", json_integer_value(code));
    else if (text)
        fail(&reply.reason, "%s", text);
    bool stale = json_integer_value(code) == CODE_STALE || says_stale(reply.reason.text);
    reply.outcome = stale ? OUTCOME_STALE : OUTCOME_REJECTED;
    return reply;
}

const char *reply_reason(const struct reply *reply)
{
    return *reply->reason.text ? reply->reason.text : "no reason given";
}

void rpc_request(struct dialect_state *state, uint64_t id, const char *method, json_t *params)
{
    dialect_send(state, json_pack("{sI ss so}", "id", (json_int_t)id, "method", method, "params", params));
}

void rpc_subscribe(struct dialect_state *state, const struct rpc_rules *rules, json_t *params)
{
    struct rpc *rpc = (struct rpc *)state;
    rpc->rules = rules;
    rpc->difficulty = 1;
    rpc_request(state, REQUEST_SUBSCRIBE, "mining.subscribe", params);
}

static void take_subscription(struct rpc *rpc, const struct reply *reply)
{
    struct dialect_state *state = &rpc->state;
    struct error error;
    if (reply->outcome != OUTCOME_ACCEPTED) {
        dialect_report(state, EVENT_BROKEN, "the pool refused mining.subscribe: %s", reply_reason(reply));
    } else if (!rpc->rules->subscribed(state, reply->result, &error)) {
        EMIT(state, EVENT_BROKEN, .text = error.text);
    } else {
        rpc->subscribed = true;
        EMIT(state, EVENT_RECOGNISED);
        rpc_request(state, REQUEST_AUTHORIZE, "mining.authorize",
                    json_pack("[os]", dialect_login(state), dialect_password(state)));
    }
}

static void take_login(struct rpc *rpc, const struct reply *reply)
{
    struct dialect_state *state = &rpc->state;
    if (reply->outcome != OUTCOME_ACCEPTED) {
        EMIT(state, EVENT_REFUSED, .text = reply_reason(reply));
        return;
    }
    rpc->logged_in = true;
    EMIT(state, EVENT_LOGGED_IN);
    if (state->asks_extranonce) {
        rpc_request(state, REQUEST_EXTRANONCE, "mining.extranonce.subscribe", json_array());
        EMIT(state, EVENT_ASKED_EXTRANONCE);
    }
}

static void take_reply(struct rpc *rpc, const json_t *message)
{
    struct reply reply = reply_read(message);
    // While one request is open, an error can only answer that one, whatever id it carries.
    bool is_error = *reply.reason.text;
    if (!rpc->subscribed) {
        if (reply.id == REQUEST_SUBSCRIBE || is_error)
            take_subscription(rpc, &reply);
    } else if (!rpc->logged_in) {
        if (reply.id == REQUEST_AUTHORIZE || is_error)
            take_login(rpc, &reply);
    } else if (reply.id >= FIRST_SHARE_REQUEST) {
        EMIT(&rpc->state, EVENT_ANSWER, .request = reply.id, .outcome = reply.outcome,
             .text = reply.reason.text);
    } else if (reply.id == REQUEST_EXTRANONCE && reply.outcome == OUTCOME_ACCEPTED) {
        EMIT(&rpc->state, EVENT_GRANTED_EXTRANONCE);
    }
}

static void answer(struct dialect_state *state, const json_t *request, json_t *result)
{
    json_t *id = json_object_get(request, "id");
    if (json_is_integer(id) || json_is_string(id))
        dialect_send(state, json_pack("{sO sO sn}", "id", id, "result", result, "error"));
    json_decref(result);
}

static void take_reconnect(struct dialect_state *state, const json_t *params)
{
    const char *host = text_in(params, 0);
    double port = number_of(json_array_get(params, 1)), wait = number_of(json_array_get(params, 2));
    if ((host && strlen(host) >= HOST_SIZE) || !(port >= 0 && port <= UINT16_MAX)) {
        dialect_report(state, EVENT_WARNING, "skipped a client.reconnect with an impossible host or port");
        return;
    }
    struct address address = {.port = (uint16_t)port};
    snprintf(address.host, sizeof address.host, "%s", host ? host : "");
    EMIT(state, EVENT_REDIRECT, .address = address, .wait = wait > 0 ? wait : 0);
}

void rpc_receive(struct dialect_state *state, const json_t *message)
{
    struct rpc *rpc = (struct rpc *)state;
    const char *method = json_string_value(json_object_get(message, "method"));
    const json_t *params = json_object_get(message, "params");
    if (!method) {
        take_reply(rpc, message);
    } else if (strcmp(method, "mining.ping") == 0) {
        answer(state, message, json_string("pong"));
    } else if (strcmp(method, "client.get_version") == 0) {
        answer(state, message, json_string(dialect_agent()));
    } else if (strcmp(method, "client.reconnect") == 0) {
        take_reconnect(state, params);
    } else if (strcmp(method, "client.show_message") == 0) {
        if (text_in(params, 0))
            dialect_report(state, EVENT_MESSAGE, "the pool says: %s", text_in(params, 0));
        answer(state, message, json_true());
    } else if (rpc->subscribed || strcmp(method, "mining.notify") != 0) { // a job needs its extranonce
        for (const struct rpc_method *row = rpc->rules->methods; row->name; row++)
            if (strcmp(method, row->name) == 0)
                row->take(state, params);
    }
}

void rpc_take_difficulty(struct dialect_state *state, const json_t *params)
{
    struct rpc *rpc = (struct rpc *)state;
    double difficulty = number_of(json_array_get(params, 0));
    double work = difficulty * state->settings->algo->difficulty_work;
    if (work >= work_min && work <= work_max)
        rpc->difficulty = difficulty;
    else
        dialect_report(state, EVENT_WARNING,
                       "skipped the difficulty %g, which no target can express; %g stays", difficulty,
                       rpc->difficulty);
}

void rpc_set_target(const struct rpc *rpc, struct job *job)
{
    job->difficulty = rpc->difficulty;
    job->target = target_from_work(rpc->difficulty * job->puzzle.algo->difficulty_work);
}
