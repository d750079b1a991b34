#include "stratum/demo/wire.h"

#include <openssl/bn.h>
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/base/error.h"
#include "gpu/pow/bitcoin.h"
#include "stratum/dialects/dialect.h"

#define PREFIX "ad17"
enum { PREFIX_SIZE = 2, EXTRANONCE2_SIZE = 4 };
enum { NETWORK_BITS = 0x17023a04 }; // a real chain's target, so that no share is a block

static json_t *hex(const uint8_t *bytes, size_t size)
{
    char text[HEX_SIZE(32)];
    return json_string(hex_encode(text, bytes, size));
}

static const char *member(const json_t *request, const char *key)
{
    return json_string_value(json_object_get(request, key));
}

static const char *param(const json_t *request, size_t index)
{
    return text_in(json_object_get(request, "params"), index);
}

static json_t *beam_result(const json_t *request, int code, const char *description)
{
    return json_pack("{ss sO? ss si ss}", "jsonrpc", "2.0", "id", json_object_get(request, "id"), "method",
                     "result", "code", code, "description", description);
}

static json_t *beam_greet(const json_t *request, bool *logged_in)
{
    *logged_in = true;
    return json_pack("[o]", beam_result(request, 0, "Login successful"));
}

static json_t *beam_announce(struct job *job)
{
    uint32_t packed = beam_difficulty_pack(target_work(&job->target));
    target_from_beam(packed, &job->target);
    return json_pack("[{ss ss ss so sI ss}]", "jsonrpc", "2.0", "id", job->id, "method", "job", "input",
                     hex(job->puzzle.header, 32), "difficulty", (json_int_t)packed, "nonceprefix", PREFIX);
}

static const char *beam_job_id(const json_t *request)
{
    return member(request, "id");
}

static bool beam_read_share(const json_t *request, const struct job *job, struct proof *proof)
{
    const struct algo *algo = job->puzzle.algo;
    return hex_decode_exactly(member(request, "nonce"), proof->puzzle.nonce, algo->nonce_size) &&
           strncmp(member(request, "nonce"), PREFIX, strlen(PREFIX)) == 0 &&
           hex_decode_exactly(member(request, "output"), proof->solution, algo->solution_size);
}

static json_t *beam_answer(const json_t *request, const char *refusal)
{
    return beam_result(request, refusal ? 2 : 1, refusal ? refusal : "accepted");
}

static json_t *rpc_result(const json_t *request, json_t *result, json_t *error)
{
    return json_pack("{sO? so so?}", "id", json_object_get(request, "id"), "result", result, "error", error);
}

static json_t *rpc_answer(const json_t *request, const char *refusal)
{
    return rpc_result(request, json_boolean(!refusal), refusal ? json_pack("[isn]", 20, refusal) : NULL);
}

// One answer to mining.subscribe suits every protocol that has it.
static json_t *rpc_greet(const json_t *request, bool *logged_in)
{
    const char *method = member(request, "method");
    *logged_in = strcmp(method, "mining.authorize") == 0;
    if (strcmp(method, "mining.subscribe") != 0)
        return json_pack("[o]", rpc_answer(request, NULL));
    json_t *result =
        json_pack("[[sss]si]", "mining.notify", "demo", "EthereumStratum/1.0.0", PREFIX, EXTRANONCE2_SIZE);
    return json_pack("[o]", rpc_result(request, result, NULL));
}

static const char *rpc_job_id(const json_t *request)
{
    return param(request, 1);
}

static json_t *rpc_announce(const char *target_method, json_t *target, json_t *job)
{
    return json_pack("[{sn ss s[o]} {sn ss so}]", "id", "method", target_method, "params", target, "id",
                     "method", "mining.notify", "params", job);
}

static json_t *announce_with_difficulty(struct job *job, json_t *params)
{
    double scale = job->puzzle.algo->difficulty_work, difficulty = target_work(&job->target) / scale;
    job->target = target_from_work(difficulty * scale);
    return rpc_announce("mining.set_difficulty", json_real(difficulty), params);
}

static bool read_after_prefix(const char *text, struct puzzle *puzzle)
{
    hex_set_digits(puzzle->nonce, 0, PREFIX);
    return hex_decode_exactly(text, puzzle->nonce + PREFIX_SIZE, puzzle->algo->nonce_size - PREFIX_SIZE);
}

static json_t *zcash_announce(struct job *job)
{
    uint8_t *header = job->puzzle.header;
    store_le32(header + 104, NETWORK_BITS);
    if (!*job->puzzle.personal)
        memcpy(job->puzzle.personal, "ZcashPoW", sizeof job->puzzle.personal);
    return rpc_announce("mining.set_target", hex(job->target.bytes, 32),
                        json_pack("[soooooobs]", job->id, hex(header, 4), hex(header + 4, 32),
                                  hex(header + 36, 32), hex(header + 68, 32), hex(header + 100, 4),
                                  hex(header + 104, 4), false, job->puzzle.personal));
}

static bool zcash_read_share(const json_t *request, const struct job *job, struct proof *proof)
{
    size_t size = job->puzzle.algo->solution_size, size_bytes = size < 0xfd ? 1 : 3;
    uint8_t sized[3 + SOLUTION_MAX];
    if (!hex_decode_exactly(param(request, 4), sized, size_bytes + size))
        return false;
    memcpy(proof->solution, sized + size_bytes, size);
    return read_after_prefix(param(request, 3), &proof->puzzle);
}

static json_t *swapped_words(const uint8_t *bytes, size_t size)
{
    uint8_t swapped[32];
    for (size_t at = 0; at < size; at += 4)
        store_le32(swapped + at, load_be32(bytes + at));
    return hex(swapped, size);
}

static json_t *bitcoin_announce(struct job *job)
{
    uint8_t *header = job->puzzle.header;
    store_le32(header + BITCOIN_BITS_AT, NETWORK_BITS);
    // The coinbase is the two extranonces alone.
    job->coinbase = (struct coinbase){.bytes = must(calloc(1, PREFIX_SIZE + EXTRANONCE2_SIZE)),
                                      .size = PREFIX_SIZE + EXTRANONCE2_SIZE,
                                      .extranonce2_at = PREFIX_SIZE,
                                      .extranonce2_size = EXTRANONCE2_SIZE};
    hex_set_digits(job->coinbase.bytes, 0, PREFIX);
    return announce_with_difficulty(job, json_pack("[soss[]ooob]", job->id, swapped_words(header + 4, 32), "",
                                                   "", swapped_words(header, 4),
                                                   swapped_words(header + BITCOIN_BITS_AT, 4),
                                                   swapped_words(header + BITCOIN_TIME_AT, 4), false));
}

static bool bitcoin_read_share(const json_t *request, const struct job *job, struct proof *proof)
{
    enum { EXTRANONCE2, TIME, NONCE, BIRTHDAYS };
    uint32_t words[BIRTHDAYS + 2] = {0};
    for (size_t i = 0; i < BIRTHDAYS + job->puzzle.algo->solution_size / 4; i++) {
        uint8_t bytes[4];
        if (!hex_decode_exactly(param(request, 2 + i), bytes, sizeof bytes))
            return false;
        words[i] = load_be32(bytes);
    }
    job_puzzle_at(job, (struct nonce_position){.position = (uint64_t)words[EXTRANONCE2] << 32 | words[NONCE]},
                  &proof->puzzle);
    store_le32(proof->puzzle.header + BITCOIN_TIME_AT, words[TIME]);
    momentum_encode(words + BIRTHDAYS, proof);
    return true;
}

// Every job is of epoch 0, whose seed is all zeros.
static json_t *ethereum_announce(struct job *job)
{
    return announce_with_difficulty(
        job, json_pack("[soob]", job->id, hex((uint8_t[32]){0}, 32), hex(job->puzzle.header, 32), false));
}

static bool ethereum_read_share(const json_t *request, const struct job *job, struct proof *proof)
{
    if (!read_after_prefix(param(request, 2), &proof->puzzle))
        return false;
    job->puzzle.algo->encode(&(uint32_t){0}, proof); // the mix hash does not travel
    return true;
}

static bool read_whole_nonce(const char *text, struct puzzle *puzzle)
{
    return text && strncmp(text, PREFIX, strlen(PREFIX)) == 0 &&
           read_after_prefix(text + strlen(PREFIX), puzzle);
}

// Each job is a block higher, so that the program changes, but all stay in epoch 0.
static json_t *kawpow_announce(struct job *job)
{
    job->puzzle.height = strtoul(job->id, NULL, 10) % 1000;
    return rpc_announce("mining.set_target", hex(job->target.bytes, 32),
                        json_pack("[sooobI]", job->id, hex(job->puzzle.header, 32), hex((uint8_t[32]){0}, 32),
                                  hex(job->target.bytes, 32), false, (json_int_t)job->puzzle.height));
}

static bool kawpow_read_share(const json_t *request, const struct job *job, struct proof *proof)
{
    return read_whole_nonce(without_0x(param(request, 2)), &proof->puzzle) &&
           hex_decode_exactly(without_0x(param(request, 4)), proof->solution,
                              job->puzzle.algo->solution_size);
}

// Every job has the first height of Autolykos2, whose table is the smallest.
static json_t *ergo_announce(struct job *job)
{
    job->puzzle.height = 417792;
    BIGNUM *bound = must(BN_bin2bn(job->target.bytes, sizeof job->target.bytes, NULL));
    BN_add_word(bound, 1);
    char *decimal = must(BN_bn2dec(bound));
    json_t *params = json_pack("[sIossissb]", job->id, (json_int_t)job->puzzle.height,
                               hex(job->puzzle.header, 32), "", "", 2, decimal, "", false);
    OPENSSL_free(decimal);
    BN_free(bound);
    return rpc_announce("mining.set_difficulty", json_integer(1), params);
}

static bool ergo_read_share(const json_t *request, const struct job *job, struct proof *proof)
{
    (void)job;
    return read_whole_nonce(param(request, 4), &proof->puzzle);
}

const struct wire *wire_of(const struct algo *algo)
{
    static const struct wire wires[] = {
        [PROTOCOL_BEAM] = {beam_greet, beam_announce, "solution", beam_job_id, beam_read_share, beam_answer},
        [PROTOCOL_ZCASH] = {rpc_greet, zcash_announce, "mining.submit", rpc_job_id, zcash_read_share,
                            rpc_answer},
        [PROTOCOL_BITCOIN] = {rpc_greet, bitcoin_announce, "mining.submit", rpc_job_id, bitcoin_read_share,
                              rpc_answer},
        [PROTOCOL_ETHEREUM] = {rpc_greet, ethereum_announce, "mining.submit", rpc_job_id, ethereum_read_share,
                               rpc_answer},
        [PROTOCOL_KAWPOW] = {rpc_greet, kawpow_announce, "mining.submit", rpc_job_id, kawpow_read_share,
                             rpc_answer},
        [PROTOCOL_ERGO] = {rpc_greet, ergo_announce, "mining.submit", rpc_job_id, ergo_read_share,
                           rpc_answer},
    };
    return algo->protocol == PROTOCOL_NONE ? NULL : &wires[algo->protocol];
}
