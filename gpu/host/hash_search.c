// The loop of all hash searches on the CPU, and the hashes of the simpler ones. These use libsodium where the
// verifiers use OpenSSL. Ethash, KawPow and Autolykos2 have only the verifier's hash, which needs no DAG or
// table.
#include "gpu/host/hash_search.h"

#include "gpu/base/bytes.h"
#include "gpu/host/solvers.h"
#include "gpu/pow/autolykos.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/ethash.h"
#include "gpu/pow/kawpow.h"

enum { TASKS_PER_THREAD = 4 };

struct hash_search {
    struct host_solver host;
    first_bits_of *first_bits;
    uint32_t task_nonces;
};

static void finish_sha256(const struct puzzle *puzzle, crypto_hash_sha256_state state, uint8_t digest[32])
{
    crypto_hash_sha256_update(&state, puzzle->nonce, puzzle->algo->nonce_size);
    crypto_hash_sha256_final(&state, digest);
}

static uint32_t sha256d_bits(const struct puzzle *puzzle, const crypto_hash_sha256_state *header)
{
    uint8_t digest[32];
    finish_sha256(puzzle, *header, digest);
    crypto_hash_sha256(digest, digest, sizeof digest);
    return load_le32(digest + 28);
}

static uint32_t shallenge_bits(const struct puzzle *puzzle, const crypto_hash_sha256_state *header)
{
    uint8_t digest[32];
    finish_sha256(puzzle, *header, digest);
    return load_be32(digest);
}

static uint32_t scrypt_bits(const struct puzzle *puzzle, const crypto_hash_sha256_state *header)
{
    (void)header;
    uint8_t block[BITCOIN_BLOCK_SIZE], digest[32];
    bitcoin_block(puzzle, block);
    int failed = crypto_pwhash_scryptsalsa208sha256_ll(block, sizeof block, block, sizeof block, 1024, 1, 1,
                                                       digest, sizeof digest);
    return load_le32((uint8_t *)must(failed ? NULL : digest) + 28);
}

static uint32_t ethash_bits(const struct puzzle *puzzle, const crypto_hash_sha256_state *header)
{
    (void)header;
    uint8_t mix_hash[32];
    struct hash256 hash;
    ethash_hash(puzzle, mix_hash, &hash);
    return load_be32(hash.bytes);
}

static uint32_t kawpow_bits(const struct puzzle *puzzle, const crypto_hash_sha256_state *header)
{
    (void)header;
    struct hash256 hash;
    kawpow_hash(puzzle, (uint8_t[32]){0}, &hash);
    return load_be32(hash.bytes);
}

static uint32_t autolykos_bits(const struct puzzle *puzzle, const crypto_hash_sha256_state *header)
{
    (void)header;
    struct hash256 hash;
    autolykos_hash(puzzle, &hash);
    return load_be32(hash.bytes);
}

static void try_nonces(struct host_solver *host, uint32_t task, unsigned thread)
{
    (void)thread;
    const struct hash_search *self = (struct hash_search *)host;
    struct puzzle puzzle = host->search.puzzle;
    uint32_t steps = task * self->task_nonces, end = LESSER(steps + self->task_nonces, host->search.count);
    crypto_hash_sha256_state header;
    crypto_hash_sha256_init(&header);
    crypto_hash_sha256_update(&header, puzzle.header, puzzle.header_size);
    for (puzzle.algo->advance(&puzzle, steps); steps < end; steps++, puzzle.algo->advance(&puzzle, 1))
        if (self->first_bits(&puzzle, &header) <= load_be32(host->search.target.bytes))
            host_report(host, &steps);
}

static void run_search(struct host_solver *host)
{
    parallel_run(host, (host->search.count - 1) / ((struct hash_search *)host)->task_nonces + 1, try_nonces);
}

struct solver *hash_search_create(const struct solver_setup *setup, first_bits_of *first_bits,
                                  uint32_t task_nonces, struct error *error)
{
    size_t dataset_bytes = setup->dataset ? setup->dataset->bytes : 0;
    struct hash_search *self = host_create(sizeof *self, setup, dataset_bytes, run_search, error);
    if (self) {
        self->first_bits = first_bits;
        self->task_nonces = task_nonces;
        self->host.solver.batch = task_nonces * TASKS_PER_THREAD * self->host.threads;
    }
    return (struct solver *)self;
}

HASH_SEARCH(host_sha256d, sha256d_bits, 8192);
HASH_SEARCH(host_shallenge, shallenge_bits, 16384);
HASH_SEARCH(host_scrypt, scrypt_bits, 16);
HASH_SEARCH(host_ethash, ethash_bits, 2);
HASH_SEARCH(host_kawpow, kawpow_bits, 1);
HASH_SEARCH(host_autolykos, autolykos_bits, 16);
