#include "gpu/pow/job.h"

#include <sodium.h>
#include <stdlib.h>

#include "gpu/base/bytes.h"
#include "gpu/base/error.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/sha256.h"

struct job *job_create(const struct algo *algo)
{
    struct job *job = must(calloc(1, sizeof *job));
    atomic_init(&job->references, 1);
    job->puzzle = puzzle_blank(algo);
    return job;
}

struct job *job_retain(struct job *job)
{
    if (job)
        atomic_fetch_add(&job->references, 1);
    return job;
}

void job_release(struct job *job)
{
    if (job && atomic_fetch_sub(&job->references, 1) == 1) {
        free(job->coinbase.bytes);
        free(job);
    }
}

// The hex digits of a position. Without a coinbase they stand in the nonce, straight after the prefix.
static size_t position_digits(const struct job *job)
{
    size_t free_digits =
        2 * (job->puzzle.algo->nonce_size + job->coinbase.extranonce2_size) - job->prefix_digits;
    return LESSER(free_digits, 16);
}

uint64_t job_last_position(const struct job *job)
{
    size_t digits = position_digits(job);
    return digits == 16 ? UINT64_MAX : (UINT64_C(1) << 4 * digits) - 1;
}

void job_extranonce2_at(const struct job *job, struct nonce_position at, uint8_t *extranonce2)
{
    uint64_t value = at.position >> 32;
    for (size_t byte = job->coinbase.extranonce2_size; byte-- > 0; value >>= 8)
        extranonce2[byte] = (uint8_t)value;
}

static void merkle_root_at(const struct job *job, struct nonce_position at, uint8_t root[32])
{
    const struct coinbase *coinbase = &job->coinbase;
    uint8_t pair[64], *bytes = memcpy(must(malloc(coinbase->size + 1)), coinbase->bytes, coinbase->size);
    job_extranonce2_at(job, at, bytes + coinbase->extranonce2_at);
    sha256d(bytes, coinbase->size, pair);
    free(bytes);
    for (size_t i = 0; i < coinbase->branch_count; i++) {
        memcpy(pair + 32, coinbase->branches[i], 32);
        sha256d(pair, sizeof pair, pair);
    }
    memcpy(root, pair, 32);
}

void job_puzzle_at(const struct job *job, struct nonce_position at, struct puzzle *puzzle)
{
    *puzzle = job->puzzle;
    if (job->coinbase.bytes) {
        merkle_root_at(job, at, puzzle->header + BITCOIN_ROOT_AT);
        store_le32(puzzle->header + BITCOIN_TIME_AT,
                   load_le32(puzzle->header + BITCOIN_TIME_AT) + at.ntime_offset);
        bitcoin_advance(puzzle, at.position);
    } else if (algo_is_hash_search(puzzle->algo)) {
        puzzle->algo->advance(puzzle, at.position);
    } else {
        for (size_t digit = position_digits(job); digit-- > 0; at.position >>= 4)
            hex_set_digit(puzzle->nonce, job->prefix_digits + digit, at.position & 15);
    }
}

struct hash256 job_fingerprint(const struct job *job)
{
    struct puzzle last;
    job_puzzle_at(job, (struct nonce_position){.position = job_last_position(job)}, &last);
    if (job->coinbase.bytes) // with an ntime offset, one job can reach the time of the next
        store_le32(last.header + BITCOIN_TIME_AT, 0);
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    crypto_hash_sha256_update(&state, (const uint8_t *)last.algo->name, strlen(last.algo->name));
    crypto_hash_sha256_update(&state, (const uint8_t *)last.personal, sizeof last.personal);
    crypto_hash_sha256_update(&state, (const uint8_t *)&job->prefix_digits, sizeof job->prefix_digits);
    crypto_hash_sha256_update(&state, (const uint8_t *)&last.height, sizeof last.height);
    crypto_hash_sha256_update(&state, last.nonce, sizeof last.nonce);
    crypto_hash_sha256_update(&state, last.header, last.header_size);
    struct hash256 fingerprint;
    crypto_hash_sha256_final(&state, fingerprint.bytes);
    return fingerprint;
}
