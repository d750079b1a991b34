#include "stratum/dialects/rpc.h"

#include <stdlib.h>
#include <string.h>

enum { REQUEST_SUBSCRIBE = 1, REQUEST_AUTHORIZE, REQUEST_EXTRANONCE };
enum { EARLY_MESSAGES_MAX = 32 };

// The hashes or solutions that a share may be said to take. Less than one is in use, and means every hash.
static const double work_min = 0x1p-32, work_max = 0x1p255;

// Pools write ids and ports as numbers or as strings.
static double number_of(const json_t *value)
{
    return json_is_string(value) ? strtod(json_string_value(value), NULL) : json_number_value(value);
}

static enum refusal refusal_of_code(json_int_t code)
{
    switch (code) {
    case 0:
        return REFUSAL_BARE;
    case 21:
        return REFUSAL_STALE;
    case 23:
        return REFUSAL_WRONG_HASH;
    case -32601:
        return REFUSAL_METHOD;
    default:
        return REFUSAL_OTHER;
    }
}

struct reply reply_read(const json_t *message)
{
    double id = number_of(json_object_get(message, "id"));
    struct reply reply = {.id = id >= 1 && id < 0x1p53 ? (uint64_t)id : 0,
                          .result = json_object_get(message, "result")};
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
    reply.code = json_integer_value(code);
    if (json_is_integer(code))
        snprintf(reply.reason, sizeof reply.reason, "%.700s (code %lld)", text ? text : "no reason given",
                 reply.code);
    else if (text)
        snprintf(reply.reason, sizeof reply.reason, "%s", text);
    reply.refusal = refusal_read(text, refusal_of_code(reply.code));
    return reply;
}

const char *reply_reason(const struct reply *reply)
{
    return *reply->reason ? reply->reason : "no reason given";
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

static const char *method_of(const json_t *message)
{
    return json_string_value(json_object_get(message, "method"));
}

// A job cannot be built before the reply to mining.subscribe has brought the nonce prefix. The settings wait
// too, so that each still applies to the jobs after it. A full list loses its oldest job, or else its oldest
// message.
static void keep_for_later(struct dialect_state *state, const json_t *message)
{
    if (!state->early)
        state->early = must(json_array());
    size_t count = json_array_size(state->early), oldest = 0;
    if (count == EARLY_MESSAGES_MAX) {
        while (oldest < count &&
               strcmp(method_of(json_array_get(state->early, oldest)), "mining.notify") != 0)
            oldest++;
        json_array_remove(state->early, oldest % count);
    }
    json_array_append(state->early, (json_t *)message);
}

static void take_notification(struct rpc *rpc, const json_t *message)
{
    const struct rpc_method *row = rpc->rules->methods;
    while (row->name && strcmp(method_of(message), row->name) != 0)
        row++;
    if (row->name && rpc->subscribed)
        row->take(&rpc->state, json_object_get(message, "params"));
    else if (row->name)
        keep_for_later(&rpc->state, message);
}

static void take_subscription(struct rpc *rpc, const struct reply *reply)
{
    struct dialect_state *state = &rpc->state;
    struct error error;
    if (reply->refusal) {
        fail(&error, "the pool refused mining.subscribe: %s", reply_reason(reply));
        EMIT(state, EVENT_BROKEN, .text = error.text, .refusal = reply->refusal);
    } else if (!rpc->rules->subscribed(state, reply->result, &error)) {
        EMIT(state, EVENT_BROKEN, .text = error.text);
    } else {
        rpc->subscribed = true;
        EMIT(state, EVENT_RECOGNISED);
        rpc_request(state, REQUEST_AUTHORIZE, "mining.authorize",
                    json_pack("[os]", dialect_login(state), dialect_password(state)));
        for (size_t i = 0; i < json_array_size(state->early); i++)
            take_notification(rpc, json_array_get(state->early, i));
        json_array_clear(state->early);
    }
}

static void take_login(struct rpc *rpc, const struct reply *reply)
{
    struct dialect_state *state = &rpc->state;
    if (reply->refusal) {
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
    bool is_error = *reply.reason;
    if (!rpc->subscribed) {
        if (reply.id == REQUEST_SUBSCRIBE || is_error)
            take_subscription(rpc, &reply);
    } else if (!rpc->logged_in) {
        if (reply.id == REQUEST_AUTHORIZE || is_error)
            take_login(rpc, &reply);
    } else if (reply.id >= FIRST_SHARE_REQUEST) {
        EMIT(&rpc->state, EVENT_ANSWER, .request = reply.id, .refusal = reply.refusal, .text = reply.reason);
    } else if (reply.id == REQUEST_EXTRANONCE && !reply.refusal) {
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
    const char *method = method_of(message);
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
    } else {
        take_notification(rpc, message);
    }
}

void rpc_take_difficulty(struct dialect_state *state, const json_t *params)
{
    struct rpc *rpc = (struct rpc *)state;
    double difficulty = number_of(json_array_get(params, 0));
    double work = difficulty * state->settings->algo->difficulty_work;
    if (work >= work_min && work <= work_max) {
        rpc->difficulty = difficulty;
        rpc->has_difficulty = true;
    } else {
        dialect_report(state, EVENT_WARNING,
                       "skipped the difficulty %g, which no target can express; %g stays", difficulty,
                       rpc->difficulty);
    }
}

void rpc_set_target(const struct rpc *rpc, struct job *job)
{
    job->difficulty = rpc->difficulty;
    job->target = target_from_work(rpc->difficulty * job->puzzle.algo->difficulty_work);
}

bool rpc_read_extranonce(struct dialect_state *state, const char *text, struct error *error)
{
    struct rpc *rpc = (struct rpc *)state;
    return read_prefix(&rpc->extranonce, without_0x(text), rpc->rules->extranonce_digits_max, error);
}

bool rpc_subscribed_with_extranonce(struct dialect_state *state, const json_t *result, struct error *error)
{
    return rpc_read_extranonce(state, text_in(result, 1), error);
}

void rpc_take_extranonce(struct dialect_state *state, const json_t *params)
{
    struct error error;
    if (!rpc_read_extranonce(state, text_in(params, 0), &error))
        dialect_report(state, EVENT_WARNING, "skipped mining.set_extranonce: %s", error.text);
}
