// Momentum on the CPU. A birthday's low bits choose its bucket; a record is its other bits above its index.
#include <sodium.h>

#include "gpu/base/bytes.h"
#include "gpu/host/solvers.h"
#include "gpu/host/table.h"
#include "gpu/pow/bitcoin.h"

enum { BUCKET_BITS = 12, KEY_BITS = 16, TASK_BIRTHDAYS = 1 << 16 };

struct momentum {
    struct host_solver host;
    struct table table;
    uint8_t mid_hash[crypto_hash_sha256_BYTES];
};

static void hash_birthdays(struct host_solver *host, uint32_t task, unsigned thread)
{
    struct momentum *self = (struct momentum *)host;
    uint8_t message[4 + sizeof self->mid_hash], digest[crypto_hash_sha512_BYTES];
    memcpy(message + 4, self->mid_hash, sizeof self->mid_hash);
    for (uint32_t first = task * TASK_BIRTHDAYS, end = first + TASK_BIRTHDAYS; first < end; first += 8) {
        store_le32(message, first);
        crypto_hash_sha512(digest, message, sizeof message);
        for (size_t i = 0; i < 8; i++) {
            uint64_t birthday = load_le64(digest + 8 * i) >> (64 - MOMENTUM_BIRTHDAY_BITS);
            uint64_t record = birthday >> BUCKET_BITS << MOMENTUM_INDEX_BITS | (first + i);
            table_add(&self->table, thread, birthday % (1 << BUCKET_BITS), &record);
        }
    }
}

static uint32_t key_of(const void *host, const uint64_t *record)
{
    (void)host;
    return (uint32_t)(*record >> (64 - KEY_BITS));
}

static void join(void *host, const uint64_t *a, const uint64_t *b)
{
    if ((*a ^ *b) >> MOMENTUM_INDEX_BITS)
        return;
    uint32_t first = *a % (1 << MOMENTUM_INDEX_BITS), second = *b % (1 << MOMENTUM_INDEX_BITS);
    host_report(host, (uint32_t[]){first, second});
    host_report(host, (uint32_t[]){second, first});
}

static void collide(struct host_solver *host, uint32_t bucket, unsigned thread)
{
    (void)thread;
    table_for_each_pair(&((struct momentum *)host)->table, bucket, KEY_BITS, key_of, join, host);
}

static void run_search(struct host_solver *host)
{
    struct momentum *self = (struct momentum *)host;
    uint8_t block[BITCOIN_BLOCK_SIZE];
    bitcoin_block(&host->search.puzzle, block);
    crypto_hash_sha256(self->mid_hash, block, sizeof block);
    crypto_hash_sha256(self->mid_hash, self->mid_hash, sizeof self->mid_hash);
    table_fill(&self->table, host, (1 << MOMENTUM_INDEX_BITS) / TASK_BIRTHDAYS, hash_birthdays);
    parallel_run(host, 1 << BUCKET_BITS, collide);
}

static void destroy(struct solver *solver)
{
    table_close(&((struct momentum *)solver)->table);
    host_destroy(solver);
}

static struct solver *create(const struct solver_setup *setup, struct error *error)
{
    struct table_shape shape = {MOMENTUM_INDEX_BITS, BUCKET_BITS, 1, setup->device->threads};
    struct momentum *self = host_create(sizeof *self, setup, table_bytes(shape), run_search, error);
    if (self && !table_open(&self->table, shape, error)) {
        destroy(&self->host.solver);
        return NULL;
    }
    return (struct solver *)self;
}

const struct solver_ops host_momentum = HOST_SOLVER_OPS(create, destroy);
