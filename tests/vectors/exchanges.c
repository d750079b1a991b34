// Real jobs and shares through the dialects: from the pool's line to the puzzle, and from the proof to the
// miner's line.
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/equihash.h"
#include "tests/stratum/script.h"
#include "tests/vectors/vectors.h"

// As JSON, which lasts until the next call.
static const char *dump_of(const json_t *value)
{
    static char *text;
    free(text);
    return text = must(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
}

static uint64_t number_of_hex(const char *text)
{
    return strtoull(text, NULL, 16);
}

static const char *submitted_param(size_t index)
{
    return text_in(json_object_get(script.sent, "params"), index);
}

static struct share bitcoin_share_of(const json_t *submit)
{
    enum { EXTRANONCE2 = 2, TIME, NONCE, BIRTHDAYS };
    uint32_t job_time = load_le32(script.job->puzzle.header + BITCOIN_TIME_AT);
    struct share share = share_at((struct nonce_position){
        .position = number_of_hex(text_in(submit, EXTRANONCE2)) << 32 | number_of_hex(text_in(submit, NONCE)),
        .ntime_offset = (uint32_t)number_of_hex(text_in(submit, TIME)) - job_time});
    for (size_t i = 0; text_in(submit, BIRTHDAYS + i); i++)
        store_le32(share.proof.solution + 4 * i, (uint32_t)number_of_hex(text_in(submit, BIRTHDAYS + i)));
    return share;
}

static void check_bitcoin_exchange(const json_t *entry)
{
    if (text_at(entry, "version_mask")) // adit rolls no versions
        return;
    const json_t *submit = json_object_get(entry, "submit");
    script_log_in(text_at(entry, "algo"), &bitcoin_dialect,
                  dump_of(json_object_get(entry, "subscribe_result")));
    snprintf(script.settings.pools[0].user, LOGIN_SIZE, "%s", text_in(submit, 0));
    pool_says("{'method':'mining.set_difficulty','params':[%.17g]}", number_at(entry, "difficulty"));
    ck_assert_has(
        pool_says("{'method':'mining.notify','params':%s}", dump_of(json_object_get(entry, "notify"))),
        "job ");
    struct hash256 target = hash_from_hex(text_at(entry, "target"));
    ck_assert_double_eq_tol(target_work(&script.job->target) / target_work(&target), 1, 0x1p-48);

    struct share share = bitcoin_share_of(submit);
    const struct algo *algo = share.proof.puzzle.algo;
    uint8_t block[BITCOIN_BLOCK_SIZE + 8];
    bitcoin_block(&share.proof.puzzle, block);
    memcpy(block + BITCOIN_BLOCK_SIZE, share.proof.solution, algo->solution_size);
    ck_assert_str_eq(hex_of(block + BITCOIN_ROOT_AT, 32), text_at(entry, "merkle_root"));
    ck_assert_str_eq(hex_of(block, BITCOIN_BLOCK_SIZE + algo->solution_size), text_at(entry, "header"));
    ck_assert_int_eq(algo->verify(&share.proof, &share.hash), FLAW_NONE);
    ck_assert_str_eq(hex_of(&share.hash, sizeof share.hash), text_at(entry, "hash"));
    ck_assert(target_is_met(&share.hash, &script.job->target));
    double share_difficulty = target_work(&share.hash) / algo->difficulty_work;
    ck_assert_double_eq_tol(share_difficulty / number_at(entry, "share_difficulty"), 1, 1e-5);

    const char *events = miner_submits(&share);
    ck_assert_msg(json_equal(json_object_get(script.sent, "params"), submit), "%s", events);
}

// The pool has fixed the nonce's first `prefix_digits`, and the search has come to the rest of it.
static struct share valid_share_of(const json_t *entry, size_t prefix_digits)
{
    struct share share =
        share_at((struct nonce_position){.position = number_of_hex(text_at(entry, "nonce") + prefix_digits)});
    const struct algo *algo = share.proof.puzzle.algo;
    ck_assert_str_eq(hex_of(share.proof.puzzle.header, algo->header_size), text_at(entry, "header"));
    ck_assert_str_eq(hex_of(share.proof.puzzle.nonce, algo->nonce_size), text_at(entry, "nonce"));
    ck_assert(hex_decode_exactly(text_at(entry, "solution"), share.proof.solution, algo->solution_size));
    return share;
}

static void check_beam_share(const json_t *entry)
{
    if (!json_object_get(entry, "difficulty"))
        return;
    script_prepare(text_at(entry, "algo"));
    script_open(&beam_dialect);
    pool_says("{'method':'result','id':'login','code':0,'nonceprefix':'%.5s'}", text_at(entry, "nonce"));
    ck_assert_has(pool_says("{'method':'job','id':'1','input':'%s','difficulty':%.0f}",
                            text_at(entry, "header"), number_at(entry, "difficulty")),
                  "job ");
    struct share share = valid_share_of(entry, 5);
    ck_assert_int_eq(share.proof.puzzle.algo->verify(&share.proof, &share.hash), FLAW_NONE);
    ck_assert(target_is_met(&share.hash, &script.job->target));
    miner_submits(&share);
    ck_assert_str_eq(text_at(script.sent, "nonce"), text_at(entry, "nonce"));
    ck_assert_str_eq(text_at(script.sent, "output"), text_at(entry, "solution"));
}

// A block is a share of the target that is its own hash.
static void check_zcash_block(const json_t *entry)
{
    enum { NONCE1_DIGITS = 48 };
    const char *header = text_at(entry, "header"), *nonce = text_at(entry, "nonce");
    if (!text_at(entry, "block_hash"))
        return;
    char subscription[64];
    snprintf(subscription, sizeof subscription, "[null,'%.*s']", NONCE1_DIGITS, nonce);
    script_log_in(text_at(entry, "algo"), &zcash_dialect, subscription);
    pool_says("{'method':'mining.set_target','params':['%s']}", text_at(entry, "block_hash"));
    ck_assert_has(pool_says("{'method':'mining.notify','params':['1','%.8s','%.64s','%.64s','%.64s','%.8s',"
                            "'%.8s',true,'%s']}",
                            header, header + 8, header + 72, header + 136, header + 200, header + 208,
                            text_at(entry, "pers")),
                  "job ");
    struct share share = valid_share_of(entry, NONCE1_DIGITS);
    ck_assert_int_eq(equihash_verify(&share.proof, &share.hash), FLAW_NONE);
    ck_assert_mem_eq(&share.hash, &script.job->target, sizeof share.hash);
    miner_submits(&share);
    ck_assert_mem_eq(submitted_param(2), header + 200, 8);
    ck_assert_str_eq(submitted_param(3), nonce + NONCE1_DIGITS);
    size_t size_digits = share.proof.puzzle.algo->solution_size < 0xfd ? 2 : 6;
    ck_assert_str_eq(submitted_param(4) + size_digits, text_at(entry, "solution"));
}

// ethash.c has the hashes, which need the epoch's cache.
static void check_ethash_share(const json_t *entry)
{
    const char *header = text_at(entry, "header"), *nonce = text_at(entry, "nonce");
    char subscription[64];
    snprintf(subscription, sizeof subscription, "[['','','EthereumStratum/1.0.0'],'%.5s']", nonce);
    script_log_in(text_at(entry, "algo"), &nicehash_dialect, subscription);
    ck_assert_has(
        pool_says("{'method':'mining.notify','params':['1','%s','%s',true]}", text_at(entry, "seed"), header),
        "job ");
    const struct puzzle *puzzle = &script.job->puzzle;
    ck_assert_uint_eq(puzzle->epoch, (unsigned)number_at(entry, "epoch"));
    ck_assert_uint_eq(puzzle->epoch,
                      puzzle->algo->dataset->epoch_at(puzzle->algo, (uint64_t)number_at(entry, "height")));
    struct share share = valid_share_of(entry, 5);
    miner_submits(&share);
    ck_assert_str_eq(submitted_param(2), nonce + 5);

    script_open(&ethproxy_dialect);
    pool_says("{'id':1,'result':true}");
    ck_assert_has(pool_says("{'id':2,'result':['0x%s','0x%s','0x%s']}", header, text_at(entry, "seed"),
                            text_at(entry, "hash")),
                  "job ");
    ck_assert_uint_eq(script.job->puzzle.epoch, (unsigned)number_at(entry, "epoch"));
    ck_assert_str_eq(hex_of(&script.job->target, 32), text_at(entry, "hash"));
    share = valid_share_of(entry, 0);
    miner_submits(&share);
    ck_assert_str_eq(submitted_param(0) + 2, nonce);
    ck_assert_str_eq(submitted_param(1) + 2, header);
    ck_assert_str_eq(submitted_param(2) + 2, text_at(entry, "solution"));
}

VECTOR_TEST(bitcoin_exchanges, "bitcoin", "exchanges", check_bitcoin_exchange)
VECTOR_TEST(beam_shares, "beam", "vectors", check_beam_share)
VECTOR_TEST(zcash_blocks, "equihash", "vectors", check_zcash_block)
VECTOR_TEST(ethash_shares, "ethash", "vectors", check_ethash_share)

SUITE("exchanges", bitcoin_exchanges, beam_shares, zcash_blocks, ethash_shares)
