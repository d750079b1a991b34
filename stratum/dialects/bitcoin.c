// Stratum V1, for SHA-256d, scrypt and Momentum.
#include "gpu/pow/bitcoin.h"

#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "stratum/dialects/rpc.h"

enum { PREVIOUS_AT = 4 };
enum { ID, PREVIOUS, COINBASE1, COINBASE2, BRANCHES, VERSION, BITS, TIME, CLEAN }; // of mining.notify

struct extranonce {
    uint8_t first[EXTRANONCE_MAX];
    size_t first_size, second_size;
};

struct bitcoin {
    struct rpc rpc;
    struct extranonce extranonce;
};

static bool read_extranonce(struct dialect_state *state, const json_t *list, size_t at, struct error *error)
{
    struct extranonce read;
    const json_t *member = json_array_get(list, at + 1);
    double size = json_number_value(member);
    if (!hex_decode(text_in(list, at), read.first, sizeof read.first, &read.first_size))
        return fail(error, "the pool's extranonce1 is not hex of up to %d bytes", EXTRANONCE_MAX);
    if (!json_is_number(member) || size < 0 || size > EXTRANONCE_MAX || size != (unsigned)size)
        return fail(error, "the pool's extranonce2 size is not a whole number from 0 to %d", EXTRANONCE_MAX);
    read.second_size = (size_t)size;
    ((struct bitcoin *)state)->extranonce = read;
    return true;
}

static bool subscribed(struct dialect_state *state, const json_t *result, struct error *error)
{
    return read_extranonce(state, result, 1, error);
}

static void take_extranonce(struct dialect_state *state, const json_t *params)
{
    struct error error;
    if (!read_extranonce(state, params, 0, &error))
        dialect_report(state, EVENT_WARNING, "skipped mining.set_extranonce: %s", error.text);
}

// The wire has each 4-byte word of the header the other way round.
static bool read_words(const char *name, const char *text, uint8_t *bytes, size_t size, struct error *error)
{
    if (!read_hex(name, text, bytes, size, error))
        return false;
    for (size_t at = 0; at < size; at += 4)
        reverse_bytes(bytes + at, 4);
    return true;
}

static json_t *write_word(const uint8_t *bytes)
{
    return json_sprintf("%08x", load_le32(bytes));
}

static bool read_coinbase(struct coinbase *coinbase, const struct extranonce *extranonce,
                          const json_t *params, struct error *error)
{
    const char *head = text_in(params, COINBASE1), *tail = text_in(params, COINBASE2);
    if (!head || !tail)
        return fail(error, "it has no coinbase");
    size_t head_size = strlen(head) / 2, tail_size = strlen(tail) / 2;
    coinbase->extranonce2_at = head_size + extranonce->first_size;
    coinbase->extranonce2_size = extranonce->second_size;
    coinbase->size = coinbase->extranonce2_at + extranonce->second_size + tail_size;
    coinbase->bytes = must(calloc(1, coinbase->size + 1));
    memcpy(coinbase->bytes + head_size, extranonce->first, extranonce->first_size);
    return (hex_decode_exactly(head, coinbase->bytes, head_size) &&
            hex_decode_exactly(tail, coinbase->bytes + coinbase->size - tail_size, tail_size)) ||
           fail(error, "its coinbase is not whole bytes of hex");
}

static bool read_branches(struct coinbase *coinbase, const json_t *branches, struct error *error)
{
    if (!json_is_array(branches) || json_array_size(branches) > BRANCHES_MAX)
        return fail(error, "its merkle branches are not a list of up to %d", BRANCHES_MAX);
    coinbase->branch_count = json_array_size(branches);
    for (size_t i = 0; i < coinbase->branch_count; i++)
        if (!read_hex("merkle branch", text_in(branches, i), coinbase->branches[i], 32, error))
            return false;
    return true;
}

static void take_job(struct dialect_state *state, const json_t *params)
{
    struct bitcoin *bitcoin = (struct bitcoin *)state;
    struct job *job = job_create(state->settings->algo);
    uint8_t *header = job->puzzle.header;
    struct error error;
    if (!read_job_id(job, text_in(params, ID), &error) ||
        !read_words("version", text_in(params, VERSION), header, 4, &error) ||
        !read_words("previous block", text_in(params, PREVIOUS), header + PREVIOUS_AT, 32, &error) ||
        !read_words("time", text_in(params, TIME), header + BITCOIN_TIME_AT, 4, &error) ||
        !read_words("bits field", text_in(params, BITS), header + BITCOIN_BITS_AT, 4, &error) ||
        !read_coinbase(&job->coinbase, &bitcoin->extranonce, params, &error) ||
        !read_branches(&job->coinbase, json_array_get(params, BRANCHES), &error)) {
        dialect_skip_job(state, job, &error);
        return;
    }
    job->block_target = target_from_bits(load_le32(header + BITCOIN_BITS_AT));
    rpc_set_target(&bitcoin->rpc, job);
    dialect_publish_job(state, job, json_is_true(json_array_get(params, CLEAN)));
}

static void bitcoin_open(struct dialect_state *state)
{
    static const struct rpc_method methods[] = {{"mining.notify", take_job},
                                                {"mining.set_difficulty", rpc_take_difficulty},
                                                {"mining.set_extranonce", take_extranonce},
                                                {0}};
    static const struct rpc_rules rules = {.subscribed = subscribed, .methods = methods};
    rpc_subscribe(state, &rules, json_pack("[s]", dialect_agent()));
}

static void bitcoin_submit(struct dialect_state *state, const struct share *share, uint64_t request)
{
    const struct puzzle *puzzle = &share->proof.puzzle;
    uint8_t extranonce2[EXTRANONCE_MAX];
    char text[HEX_SIZE(EXTRANONCE_MAX)];
    job_extranonce2_at(share->job, share->start, extranonce2);
    hex_encode(text, extranonce2, share->job->coinbase.extranonce2_size);
    json_t *params = json_pack("[ossoo]", dialect_login(state), share->job->id, text,
                               write_word(puzzle->header + BITCOIN_TIME_AT), write_word(puzzle->nonce));
    for (size_t at = 0; at < puzzle->algo->solution_size; at += 4) // Momentum's two birthdays
        json_array_append_new(params, write_word(share->proof.solution + at));
    rpc_request(state, request, "mining.submit", params);
    dialect_report_block(state, share);
}

const struct dialect bitcoin_dialect = {
    .name = "Stratum V1",
    .protocol = PROTOCOL_BITCOIN,
    .state_size = sizeof(struct bitcoin),
    .open = bitcoin_open,
    .receive = rpc_receive,
    .submit = bitcoin_submit,
};
