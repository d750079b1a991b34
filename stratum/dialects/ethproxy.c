// eth-proxy: a node's getWork calls over a socket, with jobs pushed as replies that nobody asked for.
#include <inttypes.h>
#include <math.h>

#include "gpu/base/bytes.h"
#include "stratum/dialects/ethereum.h"
#include "stratum/dialects/rpc.h"

enum { REQUEST_LOGIN = 1, REQUEST_WORK, REQUEST_RATE };
enum { SECONDS_BETWEEN_RATES = 60, ADDRESS_LENGTH = 42 };

struct ethproxy {
    struct dialect_state state;
    bool logged_in;
    struct known_seed known;
    double next_rate_at;
};

// Pools take a bare wallet, so a login that plainly is WALLET.rig is split, unless the operator named the
// worker apart. Any other login goes whole, since its dots may belong to an e-mail address or a password.
static const char *worker_dot(const struct pool_settings *pool)
{
    const char *dot = strchr(pool->user, '.');
    if (!dot || *pool->worker || pool->user_is_whole)
        return NULL;
    bool after_address = strncasecmp(pool->user, "0x", 2) == 0 && dot - pool->user == ADDRESS_LENGTH;
    return after_address || (!strpbrk(pool->user, "@/;") && !strchr(dot + 1, '.')) ? dot : NULL;
}

static void call(struct dialect_state *state, uint64_t id, const char *method, json_t *params)
{
    const char *dot = worker_dot(state->pool), *worker = dot ? dot + 1 : state->pool->worker;
    dialect_send(state, json_pack("{sI ss ss so ss*}", "id", (json_int_t)id, "jsonrpc", "2.0", "method",
                                  method, "params", params, "worker", *worker ? worker : NULL));
}

static void ethproxy_open(struct dialect_state *state)
{
    const char *user = state->pool->user, *dot = worker_dot(state->pool);
    call(state, REQUEST_LOGIN, "eth_submitLogin",
         json_pack("[s%s]", user, dot ? (size_t)(dot - user) : strlen(user), dialect_password(state)));
}

// From `at` on, the list holds header, seed and target.
static void take_job(struct ethproxy *ethproxy, const json_t *list, size_t at)
{
    struct dialect_state *state = &ethproxy->state;
    struct job *job = job_create(state->settings->algo);
    struct error error;
    if (!read_hex_target(&job->target, without_0x(text_in(list, at + 2)), &error) ||
        !read_ethash_puzzle(job, text_in(list, at), text_in(list, at + 1), &ethproxy->known, &error)) {
        dialect_skip_job(state, job, &error);
        return;
    }
    hex_encode(job->id, job->puzzle.header, job->puzzle.header_size);
    job->difficulty = target_work(&job->target) / job->puzzle.algo->difficulty_work;
    // Pools go on taking shares for the last few headers, and do not say when they stop.
    dialect_publish_job(state, job, false);
}

// Whether a refusal of the login shows that the pool understood it. A pool of the other dialect may also
// speak of the login, by naming the request or with the codes for "unauthorized" and "not subscribed".
static bool refuses_wallet(const struct reply *reply)
{
    return reply->refusal == REFUSAL_LOGIN && reply->code != 24 && reply->code != 25 &&
           !strstr(reply->reason, "eth_submitLogin");
}

static void take_login(struct ethproxy *ethproxy, const struct reply *reply)
{
    struct dialect_state *state = &ethproxy->state;
    if (reply->refusal) {
        if (refuses_wallet(reply))
            EMIT(state, EVENT_RECOGNISED);
        EMIT(state, EVENT_REFUSED, .text = reply_reason(reply), .refusal = reply->refusal);
        return;
    }
    ethproxy->logged_in = true;
    EMIT(state, EVENT_LOGGED_IN);
    call(state, REQUEST_WORK, "eth_getWork", json_array());
}

static void ethproxy_receive(struct dialect_state *state, const json_t *message)
{
    struct ethproxy *ethproxy = (struct ethproxy *)state;
    const char *method = json_string_value(json_object_get(message, "method"));
    struct reply reply = reply_read(message);
    if (method) {
        if (strcmp(method, "mining.notify") == 0)
            take_job(ethproxy, json_object_get(message, "params"), 1);
    } else if (json_array_size(reply.result) >= 3) {
        take_job(ethproxy, reply.result, 0);
    } else if (!ethproxy->logged_in) {
        if (reply.id == REQUEST_LOGIN || *reply.reason)
            take_login(ethproxy, &reply);
    } else if (reply.id >= FIRST_SHARE_REQUEST) {
        EMIT(state, EVENT_ANSWER, .request = reply.id, .refusal = reply.refusal, .text = reply.reason);
    } else if (reply.id == REQUEST_WORK && reply.refusal == REFUSAL_METHOD) {
        // Miningcore takes the login even where its operator has turned eth-proxy off.
        EMIT(state, EVENT_BROKEN, .text = reply.reason, .refusal = reply.refusal);
    } else if (reply.id == REQUEST_WORK) {
        dialect_report(state, EVENT_WARNING, "the pool has no job yet: %s", reply_reason(&reply));
    }
}

static void ethproxy_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    const struct proof *proof = &share->proof;
    call(state, request, "eth_submitWork",
         json_pack("[ooo]", with_0x(proof->puzzle.nonce, 8), with_0x(proof->puzzle.header, 32),
                   with_0x(proof->solution, 32)));
}

static void ethproxy_report_rate(struct dialect_state *state, double hashes_a_second, double now)
{
    struct ethproxy *ethproxy = (struct ethproxy *)state;
    if (!ethproxy->logged_in || now < ethproxy->next_rate_at || !(hashes_a_second >= 1))
        return;
    ethproxy->next_rate_at = now + SECONDS_BETWEEN_RATES;
    call(state, REQUEST_RATE, "eth_submitHashrate",
         json_pack("[oo]", json_sprintf("0x%" PRIx64, (uint64_t)fmin(hashes_a_second, 0x1p63)),
                   with_0x(state->rig_id.bytes, sizeof state->rig_id.bytes)));
}

const struct dialect ethproxy_dialect = {
    .name = "eth-proxy",
    .protocol = PROTOCOL_ETHEREUM,
    .ethereum_dialect = ETHEREUM_PROXY,
    .state_size = sizeof(struct ethproxy),
    .open = ethproxy_open,
    .receive = ethproxy_receive,
    .submit = ethproxy_submit,
    .report_rate = ethproxy_report_rate,
};
