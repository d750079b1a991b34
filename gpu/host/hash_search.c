// The hash searches on the CPU: one loop over nonces, and for each algorithm the first 32 bits of its hash.
// They hash with libsodium where the verifiers use OpenSSL. Ethash has only the verifier's light hash.
#include <sodium.h>

#include "gpu/base/bytes.h"
#include "gpu/host/parallel.h"
#include "gpu/host/solvers.h"
#include "gpu/pow/bitcoin.h"
#include "gpu/pow/ethash.h"

enum { TASKS_PER_THREAD = 4 };

// `header` is the SHA-256 state after the puzzle's header.
typedef uint32_t first_bits_of(const struct puzzle *puzzle, const crypto_hash_sha256_state *header);

struct hash_search {
    struct team team;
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

static void try_nonces(struct team *team, uint32_t task, unsigned thread)
{
    (void)thread;
    const struct hash_search *self = (struct hash_search *)team;
    struct puzzle puzzle = team->search.puzzle;
    uint32_t steps = task * self->task_nonces, end = LESSER(steps + self->task_nonces, team->search.count);
    crypto_hash_sha256_state header;
    crypto_hash_sha256_init(&header);
    crypto_hash_sha256_update(&header, puzzle.header, puzzle.header_size);
    for (puzzle.algo->advance(&puzzle, steps); steps < end; steps++, puzzle.algo->advance(&puzzle, 1))
        if (self->first_bits(&puzzle, &header) <= load_be32(team->search.target.bytes))
            team_report(team, &steps);
}

static void run_search(struct team *team)
{
    team_run(team, (team->search.count - 1) / ((struct hash_search *)team)->task_nonces + 1, try_nonces);
}

// A task takes some milliseconds.
static struct solver *create(const struct solver_setup *setup, first_bits_of *first_bits,
                             uint32_t task_nonces, struct error *error)
{
    size_t cache_bytes = setup->cache ? setup->cache->count * sizeof(struct ethash_item) : 0;
    struct hash_search *self = team_create(sizeof *self, setup, cache_bytes, run_search, error);
    if (self) {
        self->first_bits = first_bits;
        self->task_nonces = task_nonces;
        self->team.solver.batch = task_nonces * TASKS_PER_THREAD * self->team.threads;
    }
    return (struct solver *)self;
}

static struct solver *create_sha256d(const struct solver_setup *setup, struct error *error)
{
    return create(setup, sha256d_bits, 8192, error);
}

static struct solver *create_shallenge(const struct solver_setup *setup, struct error *error)
{
    return create(setup, shallenge_bits, 16384, error);
}

static struct solver *create_scrypt(const struct solver_setup *setup, struct error *error)
{
    return create(setup, scrypt_bits, 16, error);
}

static struct solver *create_ethash(const struct solver_setup *setup, struct error *error)
{
    return create(setup, ethash_bits, 2, error);
}

const struct solver_ops host_sha256d = {create_sha256d, team_queue, team_collect, team_destroy};
const struct solver_ops host_shallenge = {create_shallenge, team_queue, team_collect, team_destroy};
const struct solver_ops host_scrypt = {create_scrypt, team_queue, team_collect, team_destroy};
const struct solver_ops host_ethash = {create_ethash, team_queue, team_collect, team_destroy};
