// The stratum of Ravencoin's pools, which those of Firo and Meowcoin speak too.
#include "gpu/base/bytes.h"
#include "stratum/dialects/ethereum.h"
#include "stratum/dialects/rpc.h"

enum { EXTRANONCE_DIGITS_MAX = 12 };
enum { ID, HEADER, SEED, TARGET, CLEAN, HEIGHT, BITS }; // of mining.notify

struct kawpow {
    struct rpc rpc;
    struct known_seed known;
};

// The height gives the program and the seed gives the epoch, since chains differ in how the one follows from
// the other. So the seed is read last, and overrules the epoch that the height suggests.
static void take_job(struct dialect_state *state, const json_t *params)
{
    struct kawpow *kawpow = (struct kawpow *)state;
    struct job *job = job_create(state->settings->algo);
    struct error error;
    if (!read_job_id(job, text_in(params, ID), &error) ||
        !read_hex_target(&job->target, without_0x(text_in(params, TARGET)), &error) ||
        !read_height(job, json_array_get(params, HEIGHT), &error) ||
        !read_ethash_puzzle(job, text_in(params, HEADER), text_in(params, SEED), &kawpow->known, &error)) {
        dialect_skip_job(state, job, &error);
        return;
    }
    uint8_t bits[4];
    if (hex_decode_exactly(without_0x(text_in(params, BITS)), bits, sizeof bits))
        job->block_target = target_from_bits(load_be32(bits));
    job->difficulty = target_work(&job->target) / job->puzzle.algo->difficulty_work;
    set_prefix(job, &kawpow->rpc.extranonce);
    dialect_publish_job(state, job, json_is_true(json_array_get(params, CLEAN)));
}

static void kawpow_open(struct dialect_state *state)
{
    // mining.set_target and mining.set_difficulty only repeat the target that each job carries.
    static const struct rpc_method methods[] = {
        {"mining.notify", take_job}, {"mining.set_extranonce", rpc_take_extranonce}, {0}};
    static const struct rpc_rules rules = {rpc_subscribed_with_extranonce, methods, EXTRANONCE_DIGITS_MAX};
    rpc_subscribe(state, &rules, json_pack("[s]", dialect_agent()));
}

static void kawpow_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    const struct proof *proof = &share->proof;
    rpc_request(state, request, "mining.submit",
                json_pack("[osooo]", dialect_login(state), share->job->id, with_0x(proof->puzzle.nonce, 8),
                          with_0x(proof->puzzle.header, 32), with_0x(proof->solution, 32)));
    dialect_report_block(state, share);
}

const struct dialect kawpow_dialect = {
    .name = "KawPow's stratum",
    .protocol = PROTOCOL_KAWPOW,
    .state_size = sizeof(struct kawpow),
    .open = kawpow_open,
    .receive = rpc_receive,
    .submit = kawpow_submit,
};
