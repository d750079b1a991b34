// EthereumStratum/1.0.0, NiceHash's stratum for Ethash.
#include "gpu/base/bytes.h"
#include "stratum/dialects/ethereum.h"
#include "stratum/dialects/rpc.h"

#define NAME "EthereumStratum/1.0.0"

// The protocol allows 6. Two more still leave a launch its 32 bits.
enum { EXTRANONCE_DIGITS_MAX = 8 };
enum { ID, SEED, HEADER, CLEAN }; // of mining.notify

struct nicehash {
    struct rpc rpc;
    struct known_seed known;
};

static bool subscribed(struct dialect_state *state, const json_t *result, struct error *error)
{
    const char *version = text_in(json_array_get(result, 0), 2);
    if (!version || strcmp(version, NAME) != 0)
        return fail(error, "the answer to mining.subscribe does not name " NAME);
    return rpc_read_extranonce(state, text_in(result, 1), error);
}

static void take_extranonce(struct dialect_state *state, const json_t *params)
{
    struct error error;
    if (!rpc_read_extranonce(state, text_in(params, 0), &error))
        EMIT(state, EVENT_BROKEN, .text = error.text);
}

static void take_job(struct dialect_state *state, const json_t *params)
{
    struct nicehash *nicehash = (struct nicehash *)state;
    struct job *job = job_create(state->settings->algo);
    struct error error;
    if (!read_job_id(job, text_in(params, ID), &error) ||
        !read_ethash_puzzle(job, text_in(params, HEADER), text_in(params, SEED), &nicehash->known, &error)) {
        dialect_skip_job(state, job, &error);
        return;
    }
    set_prefix(job, &nicehash->rpc.extranonce);
    rpc_set_target(&nicehash->rpc, job);
    dialect_publish_job(state, job, json_is_true(json_array_get(params, CLEAN)));
}

static void nicehash_open(struct dialect_state *state)
{
    static const struct rpc_method methods[] = {{"mining.notify", take_job},
                                                {"mining.set_difficulty", rpc_take_difficulty},
                                                {"mining.set_extranonce", take_extranonce},
                                                {0}};
    static const struct rpc_rules rules = {subscribed, methods, EXTRANONCE_DIGITS_MAX};
    rpc_subscribe(state, &rules, json_pack("[ss]", dialect_agent(), NAME));
}

static void nicehash_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    char nonce[HEX_SIZE(8)];
    hex_encode(nonce, share->proof.puzzle.nonce, 8);
    rpc_request(state, request, "mining.submit",
                json_pack("[oss]", dialect_login(state), share->job->id, nonce + share->job->prefix_digits));
}

const struct dialect nicehash_dialect = {
    .name = NAME,
    .protocol = PROTOCOL_ETHEREUM,
    .ethereum_dialect = ETHEREUM_NICEHASH,
    .state_size = sizeof(struct nicehash),
    .open = nicehash_open,
    .receive = rpc_receive,
    .submit = nicehash_submit,
};
