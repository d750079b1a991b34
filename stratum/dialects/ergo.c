// The stratum of Ergo's pools, for Autolykos2.
#include <float.h>
#include <math.h>
#include <openssl/bn.h>

#include "gpu/base/bytes.h"
#include "stratum/dialects/rpc.h"

enum { EXTRANONCE_DIGITS_MAX = 14, TARGET_DIGITS_MAX = 78 };
enum { ID, HEIGHT, MESSAGE, TARGET = 6, CLEAN = 8 }; // of mining.notify

// Most pools put the share's target in the job, and mining.set_difficulty is then 1, a label, or never sent.
// ErgoStratumServer puts the network's target there, and means it to be multiplied by the difficulty. Only
// the size tells them apart: no share is so hard that its target has this few bits, and the network's has
// about 210.
enum { NETWORK_TARGET_BITS_MAX = 214 };

// Ergo's hashes must be below `bound` times `factor`, whereas a hash may equal a job's target. Frees `bound`.
static struct hash256 target_below(BIGNUM *bound, double factor)
{
    int exponent;
    BN_mul_word(bound, (BN_ULONG)ldexp(frexp(factor, &exponent), DBL_MANT_DIG));
    BN_lshift(bound, bound, GREATER(exponent, 0));
    BN_rshift(bound, bound, DBL_MANT_DIG - LESSER(exponent, 0));
    if (!BN_is_zero(bound))
        BN_sub_word(bound, 1);
    struct hash256 target;
    if (BN_bn2binpad(bound, target.bytes, sizeof target.bytes) < 0)
        target = target_from_work(1);
    BN_free(bound);
    return target;
}

// A network's target is also noted as the block's.
static bool read_target(struct job *job, const char *text, struct error *error)
{
    size_t digits = text ? strspn(text, "0123456789") : 0;
    if (!digits || text[digits] || digits > TARGET_DIGITS_MAX || strspn(text, "0") == digits)
        return fail(error, "its target is not a number above 0 of up to %d decimal digits",
                    TARGET_DIGITS_MAX);
    BIGNUM *bound = NULL;
    BN_dec2bn(&bound, text);
    bool is_networks = BN_num_bits(must(bound)) <= NETWORK_TARGET_BITS_MAX;
    job->target = target_below(bound, 1);
    if (is_networks)
        job->block_target = job->target;
    return true;
}

static bool has_network_target(const struct job *job)
{
    return target_is_met(&job->target, &job->block_target);
}

// Returns NULL for a job that was skipped.
static struct job *read_job(struct rpc *rpc, const json_t *params)
{
    struct job *job = job_create(rpc->state.settings->algo);
    struct error error;
    if (!read_job_id(job, text_in(params, ID), &error) ||
        !read_height(job, json_array_get(params, HEIGHT), &error) ||
        !read_hex("message", without_0x(text_in(params, MESSAGE)), job->puzzle.header, 32, &error) ||
        !read_target(job, text_in(params, TARGET), &error)) {
        dialect_skip_job(&rpc->state, job, &error);
        return NULL;
    }
    set_prefix(job, &rpc->extranonce);
    return job;
}

static void publish(struct rpc *rpc, struct job *job, bool clean)
{
    if (has_network_target(job)) {
        BIGNUM *bound = must(BN_bin2bn(job->target.bytes, sizeof job->target.bytes, NULL));
        BN_add_word(bound, 1);
        job->target = target_below(bound, rpc->difficulty);
    }
    job->difficulty = target_work(&job->target);
    dialect_publish_job(&rpc->state, job, clean);
}

// A job with the network's target is mined even before any difficulty has come, since a solo pool need send
// none. A copy waits, and takes its place if one comes after all.
static void take_job(struct dialect_state *state, const json_t *params)
{
    struct rpc *rpc = (struct rpc *)state;
    struct job *job = read_job(rpc, params);
    if (!job)
        return;
    dialect_hold_job(state, has_network_target(job) && !rpc->has_difficulty ? read_job(rpc, params) : NULL);
    publish(rpc, job, json_is_true(json_array_get(params, CLEAN)));
}

static void take_difficulty(struct dialect_state *state, const json_t *params)
{
    struct rpc *rpc = (struct rpc *)state;
    rpc_take_difficulty(state, params);
    if (state->held && rpc->has_difficulty)
        publish(rpc, dialect_take_held_job(state), false);
}

static void ergo_open(struct dialect_state *state)
{
    static const struct rpc_method methods[] = {{"mining.notify", take_job},
                                                {"mining.set_difficulty", take_difficulty},
                                                {"mining.set_extranonce", rpc_take_extranonce},
                                                {0}};
    static const struct rpc_rules rules = {rpc_subscribed_with_extranonce, methods, EXTRANONCE_DIGITS_MAX};
    rpc_subscribe(state, &rules, json_pack("[s]", dialect_agent()));
}

// Some pools read the nonce's tail and some the whole nonce. None reads the time, but it must not be empty.
static void ergo_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    char nonce[HEX_SIZE(8)];
    hex_encode(nonce, share->proof.puzzle.nonce, 8);
    rpc_request(state, request, "mining.submit",
                json_pack("[ossss]", dialect_login(state), share->job->id, nonce + share->job->prefix_digits,
                          "undefined", nonce));
    dialect_report_block(state, share);
}

const struct dialect ergo_dialect = {
    .name = "Ergo's stratum",
    .protocol = PROTOCOL_ERGO,
    .state_size = sizeof(struct rpc),
    .open = ergo_open,
    .receive = rpc_receive,
    .submit = ergo_submit,
};
