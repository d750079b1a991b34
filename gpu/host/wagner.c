// Wagner's algorithm on the CPU, for any Equihash variant. It loses nothing, so it measures the GPU's yield.
//
// A record is a node's n bits from the top of its first word on, and its name in the low half of its last.
// A leaf's name is its index. Any other node's is the bucket that made it and its number there, which lead
// to the names of its two children.
#include <sodium.h>

#include "gpu/base/bytes.h"
#include "gpu/host/solvers.h"
#include "gpu/host/table.h"

enum {
    WORDS_MAX = 4,
    BUCKET_BITS_MAX = 12,
    NUMBER_BITS = 32 - BUCKET_BITS_MAX,
    SUM_GROUP = 16,
    TASK_DIGESTS = 1024
};

struct births {
    uint32_t (*children)[2];
    uint32_t count, capacity;
};

struct wagner {
    struct host_solver host;
    struct equihash variant;
    unsigned digit_bits, bucket_bits, words;
    struct table tables[2];
    struct births *births; // for each layer from 1 on, and each bucket of the layer before
    const crypto_generichash_blake2b_state *prefix; // on the stack of the search: it needs 64-byte alignment
    unsigned layer;                                 // the one being read
};

struct joiner {
    struct wagner *self;
    uint32_t bucket;
    unsigned thread;
    struct births births; // kept here while it grows: its neighbours in the array are other threads'
};

static uint32_t get_bits(const uint64_t *record, unsigned at, unsigned width)
{
    uint64_t bits = record[at / 64] << at % 64;
    if (at % 64 + width > 64)
        bits |= record[at / 64 + 1] >> (64 - at % 64);
    return (uint32_t)(bits >> 32 >> (32 - width));
}

// A digit's last bits choose the bucket, because BeamHash II blanks the first.
static uint32_t bucket_of(const struct wagner *self, const uint64_t *record, unsigned layer)
{
    return get_bits(record, (layer + 1) * self->digit_bits - self->bucket_bits, self->bucket_bits);
}

static uint32_t key_of(const void *context, const uint64_t *record)
{
    const struct wagner *self = ((const struct joiner *)context)->self;
    return get_bits(record, self->layer * self->digit_bits, self->digit_bits - self->bucket_bits);
}

static struct births *births_of(const struct wagner *self, unsigned layer, uint32_t bucket)
{
    return &self->births[(layer - 1) << self->bucket_bits | bucket];
}

static void add_leaf(struct wagner *self, unsigned thread, const uint8_t *bytes, uint32_t index)
{
    unsigned n = self->variant.n;
    uint64_t leaf[WORDS_MAX] = {0};
    for (size_t word = 0; 64 * word < n; word++)
        leaf[word] = load_be64(bytes + 8 * word) & UINT64_MAX << (64 - LESSER(n - 64 * word, 64));
    leaf[0] &= UINT64_MAX >> self->variant.blank_bits;
    leaf[self->words - 1] |= index;
    table_add(&self->tables[0], thread, bucket_of(self, leaf, 0), leaf);
}

static void hash_leaves(struct host_solver *host, uint32_t task, unsigned thread)
{
    struct wagner *self = (struct wagner *)host;
    uint32_t per_digest = 512 / self->variant.n, leaves = 1U << self->variant.leaf_bits;
    size_t leaf_bytes = (self->variant.n + 7) / 8;
    uint8_t sum[64 + 8] = {0}, digest[64] = {0}, counter_bytes[4];
    for (uint32_t counter = task * TASK_DIGESTS, end = counter + TASK_DIGESTS;
         counter < end && counter * per_digest < leaves; counter++) {
        crypto_generichash_blake2b_state state = *self->prefix;
        store_le32(counter_bytes, counter);
        crypto_generichash_blake2b_update(&state, counter_bytes, sizeof counter_bytes);
        crypto_generichash_blake2b_final(&state, digest, per_digest * leaf_bytes);
        bool adds = self->variant.summed && counter % SUM_GROUP;
        for (size_t at = 0; at < sizeof digest; at += 4)
            store_le32(sum + at, load_le32(digest + at) + (adds ? load_le32(sum + at) : 0));
        for (uint32_t i = 0; i < per_digest && counter * per_digest + i < leaves; i++)
            add_leaf(self, thread, sum + i * leaf_bytes, counter * per_digest + i);
    }
}

static void report(struct wagner *self, uint32_t left, uint32_t right)
{
    uint32_t names[CANDIDATE_WORDS_MAX] = {left, right};
    for (size_t layer = self->layer, count = 2; layer > 0; layer--, count *= 2)
        for (size_t i = count; i-- > 0;) {
            const struct births *births = births_of(self, (unsigned)layer, names[i] >> NUMBER_BITS);
            memcpy(&names[2 * i], births->children[names[i] % (1U << NUMBER_BITS)], sizeof *births->children);
        }
    host_report_distinct(&self->host, names);
}

static void join(void *context, const uint64_t *a, const uint64_t *b)
{
    struct joiner *joiner = context;
    struct wagner *self = joiner->self;
    unsigned last = self->words - 1;
    uint64_t parent[WORDS_MAX], any_bit = parent[last] = (a[last] ^ b[last]) >> 32 << 32;
    for (unsigned word = 0; word < last; word++)
        any_bit |= parent[word] = a[word] ^ b[word];
    if (self->layer == self->variant.k - 1) {
        if (!any_bit)
            report(self, (uint32_t)a[last], (uint32_t)b[last]);
        return;
    }
    // All zero this early means the same leaves twice, and such nodes multiply.
    struct births *births = &joiner->births;
    if (!any_bit || births->count >> NUMBER_BITS)
        return;
    if (births->count == births->capacity) {
        births->capacity += (2U << (self->digit_bits - self->bucket_bits)) / (births->capacity ? 16 : 1);
        births->children = must(realloc(births->children, births->capacity * sizeof *births->children));
    }
    births->children[births->count][0] = (uint32_t)a[last];
    births->children[births->count][1] = (uint32_t)b[last];
    parent[last] |= joiner->bucket << NUMBER_BITS | births->count++;
    table_add(&self->tables[(self->layer + 1) % 2], joiner->thread, bucket_of(self, parent, self->layer + 1),
              parent);
}

static void collide(struct host_solver *host, uint32_t bucket, unsigned thread)
{
    struct wagner *self = (struct wagner *)host;
    struct births *births = births_of(self, self->layer + 1, bucket);
    struct joiner joiner = {
        self, bucket, thread, {.children = births->children, .capacity = births->capacity}};
    table_for_each_pair(&self->tables[self->layer % 2], bucket, self->digit_bits - self->bucket_bits, key_of,
                        join, &joiner);
    *births = joiner.births;
}

static void run_search(struct host_solver *host)
{
    struct wagner *self = (struct wagner *)host;
    const struct puzzle *puzzle = &host->search.puzzle;
    unsigned n = self->variant.n, per_digest = 512 / n;
    uint8_t personal[16] = {[8] = (uint8_t)n, [12] = (uint8_t)self->variant.k};
    memcpy(personal, puzzle->personal, PERSONAL_SIZE);
    crypto_generichash_blake2b_state prefix;
    self->prefix = &prefix;
    crypto_generichash_blake2b_init_salt_personal(&prefix, NULL, 0, per_digest * ((n + 7) / 8), NULL,
                                                  personal);
    crypto_generichash_blake2b_update(&prefix, puzzle->header, puzzle->header_size);
    crypto_generichash_blake2b_update(&prefix, puzzle->nonce, puzzle->algo->nonce_size);

    table_fill(&self->tables[0], host, (1U << self->variant.leaf_bits) / per_digest / TASK_DIGESTS + 1,
               hash_leaves);
    self->prefix = NULL;
    for (self->layer = 0; self->layer < self->variant.k - 1; self->layer++)
        table_fill(&self->tables[(self->layer + 1) % 2], host, 1U << self->bucket_bits, collide);
    parallel_run(host, 1U << self->bucket_bits, collide);
}

static void destroy(struct solver *solver)
{
    struct wagner *self = (struct wagner *)solver;
    for (unsigned i = 0; i < self->variant.k << self->bucket_bits; i++)
        free(self->births[i].children);
    free(self->births);
    table_close(&self->tables[0]);
    table_close(&self->tables[1]);
    host_destroy(solver);
}

static struct solver *create(const struct solver_setup *setup, struct error *error)
{
    struct equihash variant = setup->algo->equihash;
    unsigned digit_bits = variant.n / (variant.k + 1);
    struct table_shape shape = {digit_bits + 1,
                                digit_bits > 12 ? LESSER(digit_bits - 11, BUCKET_BITS_MAX) : 0,
                                (variant.n + 32 + 63) / 64, setup->device->threads};
    size_t births_bytes = (variant.k - 1) * (2 * sizeof(uint32_t) << shape.record_bits) / 16 * 17;
    struct wagner *self =
        host_create(sizeof *self, setup, 2 * table_bytes(shape) + births_bytes, run_search, error);
    if (!self)
        return NULL;
    self->variant = variant;
    self->digit_bits = digit_bits;
    self->bucket_bits = shape.bucket_bits;
    self->words = shape.record_words;
    self->births = must(calloc(variant.k << shape.bucket_bits, sizeof *self->births));
    if (table_open(&self->tables[0], shape, error) && table_open(&self->tables[1], shape, error))
        return &self->host.solver;
    destroy(&self->host.solver);
    return NULL;
}

const struct solver_ops host_wagner = HOST_SOLVER_OPS(create, destroy);
