// BeamHash III on the CPU.
//
// A record is the 512 bits that the mix reads, already mixed: work bits, then leaf indices. Layer 3 keeps
// only the work bits that round 4 uses, so that its 8 indices fit. Layer 4 is the first word and pointers to
// the two parents, in the table that layer 2 has left.
#include <sodium.h>

#include "gpu/base/bytes.h"
#include "gpu/host/solvers.h"
#include "gpu/host/table.h"

#define UNROLLED static inline __attribute__((always_inline))

enum {
    WORDS = 8,
    INDEX_BITS = 25,
    COLLISION_BITS = 24,
    BUCKET_BITS = 11, // a thread's trays and one bucket take 1 MiB each, which most caches hold
    KEY_BITS = 13,
    TASK_LEAVES = 1 << 13
};

static const int mixed_bits[] = {448, 424, 400, 376, 288}, stored_bits[] = {448, 424, 400, 312};

struct beamhash3 {
    struct host_solver host;
    struct table tables[2];
    uint64_t key[4];
    int layer; // the one being read
};

struct last_record {
    uint64_t mixed;
    const uint64_t *parents[2];
    uint64_t unused[WORDS - 3];
};

struct joiner {
    struct beamhash3 *self;
    unsigned thread;
};

UNROLLED uint64_t turn(uint64_t word, int count)
{
    return word << count | word >> (64 - count);
}

UNROLLED uint64_t sip(const uint64_t key[4], uint64_t message)
{
    uint64_t a = key[0], b = key[1], c = key[2], d = key[3] ^ message;
#pragma GCC unroll 6
    for (int round = 0; round < 6; round++) {
        a = (round == 2 ? a ^ message : a) + b;
        c = (round == 2 ? c ^ 0xff : c) + d;
        b = turn(b, 13) ^ a;
        d = turn(d, 16) ^ c;
        a = turn(a, 32) + d;
        c += b;
        b = turn(b, 17) ^ c;
        d = turn(d, 21) ^ a;
        c = turn(c, 32);
    }
    return a ^ b ^ c ^ d;
}

UNROLLED uint64_t mix(const uint64_t *line)
{
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (int word = 0; word < WORDS; word++)
        sum += turn(line[word], 29 * (word + 1) % 64);
    return turn(sum, 24);
}

UNROLLED uint64_t get_bits(const uint64_t *record, int at, int width)
{
    uint64_t bits = record[at / 64] >> at % 64;
    if (at % 64 + width > 64)
        bits |= record[at / 64 + 1] << (64 - at % 64);
    return bits & UINT64_MAX >> (64 - width);
}

// Into bits that are zero so far. What would pass the end is dropped.
UNROLLED void copy_bits(uint64_t *to, int at, int width, const uint64_t *from, int from_at)
{
#pragma GCC unroll 8
    for (int word = 0; word < WORDS; word++) {
        int first = GREATER(at, 64 * word), end = LESSER(at + width, 64 * word + 64);
        if (first < end)
            to[word] |= get_bits(from, from_at + first - at, end - first) << first % 64;
    }
}

UNROLLED void make_parent(uint64_t *line, int layer, int work_bits, const uint64_t *a, const uint64_t *b)
{
    int indices_at = stored_bits[layer], indices_width = INDEX_BITS << layer;
    bool a_first = get_bits(a, indices_at, INDEX_BITS) < get_bits(b, indices_at, INDEX_BITS);
    uint64_t difference[WORDS];
#pragma GCC unroll 8
    for (int word = 0; word < WORDS; word++) {
        difference[word] = a[word] ^ b[word];
        line[word] = 0;
    }
    copy_bits(line, 0, work_bits, difference, COLLISION_BITS);
    copy_bits(line, work_bits, indices_width, a_first ? a : b, indices_at);
    copy_bits(line, work_bits + indices_width, indices_width, a_first ? b : a, indices_at);
}

static uint32_t bucket_of(const uint64_t *record)
{
    return (uint32_t)get_bits(record, KEY_BITS, BUCKET_BITS);
}

static uint32_t key_of(const void *joiner, const uint64_t *record)
{
    (void)joiner;
    return (uint32_t)get_bits(record, 0, KEY_BITS);
}

static void hash_leaves(struct host_solver *host, uint32_t task, unsigned thread)
{
    struct beamhash3 *self = (struct beamhash3 *)host;
    for (uint64_t index = (uint64_t)task * TASK_LEAVES, end = index + TASK_LEAVES; index < end; index++) {
        uint64_t leaf[WORDS] = {[7] = index};
        for (unsigned word = 0; word < 7; word++)
            leaf[word] = sip(self->key, 8 * index + word);
        leaf[0] = mix(leaf);
        table_add(&self->tables[0], thread, bucket_of(leaf), leaf);
    }
}

UNROLLED void join_layer(const struct joiner *joiner, int layer, const uint64_t *a, const uint64_t *b)
{
    uint64_t parent[WORDS];
    make_parent(parent, layer, mixed_bits[layer + 1], a, b);
    uint64_t mixed = mix(parent);
    if (layer == 2)
        make_parent(parent, layer, stored_bits[3], a, b);
    if (layer == 3)
        memcpy(parent, &(struct last_record){.parents = {a, b}}, sizeof parent);
    parent[0] = mixed;
    table_add(&joiner->self->tables[(layer + 1) % 2], joiner->thread, bucket_of(parent), parent);
}

static void report_if_solved(const struct joiner *joiner, const uint64_t *a, const uint64_t *b)
{
    if ((a[0] ^ b[0]) << (64 - 2 * COLLISION_BITS))
        return;
    struct last_record halves[2];
    memcpy(&halves[0], a, sizeof *halves);
    memcpy(&halves[1], b, sizeof *halves);
    uint32_t indices[32];
    for (int i = 0; i < 32; i++)
        indices[i] = (uint32_t)get_bits(halves[i / 16].parents[i / 8 % 2],
                                        stored_bits[3] + i % 8 * INDEX_BITS, INDEX_BITS);
    host_report_distinct(&joiner->self->host, indices);
}

// Each case gives the compiler its layer's offsets as constants.
static void join(void *context, const uint64_t *a, const uint64_t *b)
{
    const struct joiner *joiner = context;
    switch (joiner->self->layer) {
    case 0:
        join_layer(joiner, 0, a, b);
        break;
    case 1:
        join_layer(joiner, 1, a, b);
        break;
    case 2:
        join_layer(joiner, 2, a, b);
        break;
    case 3:
        join_layer(joiner, 3, a, b);
        break;
    default:
        report_if_solved(joiner, a, b);
    }
}

static void collide(struct host_solver *host, uint32_t bucket, unsigned thread)
{
    struct joiner joiner = {(struct beamhash3 *)host, thread};
    table_for_each_pair(&joiner.self->tables[joiner.self->layer % 2], bucket, KEY_BITS, key_of, join,
                        &joiner);
}

static void run_search(struct host_solver *host)
{
    struct beamhash3 *self = (struct beamhash3 *)host;
    uint8_t message[44] = {0}, personal[16] = "Beam-PoW\xc0\x01\0\0\x05", digest[32];
    memcpy(message, host->search.puzzle.header, 32);
    memcpy(message + 32, host->search.puzzle.nonce, 8);
    crypto_generichash_blake2b_salt_personal(digest, sizeof digest, message, sizeof message, NULL, 0, NULL,
                                             personal);
    for (size_t word = 0; word < 4; word++)
        self->key[word] = load_le64(digest + 8 * word);

    table_fill(&self->tables[0], host, (1 << INDEX_BITS) / TASK_LEAVES, hash_leaves);
    for (self->layer = 0; self->layer < 4; self->layer++)
        table_fill(&self->tables[(self->layer + 1) % 2], host, 1 << BUCKET_BITS, collide);
    parallel_run(host, 1 << BUCKET_BITS, collide);
}

static void destroy(struct solver *solver)
{
    struct beamhash3 *self = (struct beamhash3 *)solver;
    table_close(&self->tables[0]);
    table_close(&self->tables[1]);
    host_destroy(solver);
}

static struct solver *create(const struct solver_setup *setup, struct error *error)
{
    struct table_shape shape = {INDEX_BITS, BUCKET_BITS, WORDS, setup->device->threads};
    struct beamhash3 *self = host_create(sizeof *self, setup, 2 * table_bytes(shape), run_search, error);
    if (self && !(table_open(&self->tables[0], shape, error) && table_open(&self->tables[1], shape, error))) {
        destroy(&self->host.solver);
        return NULL;
    }
    return (struct solver *)self;
}

const struct solver_ops host_beamhash3 = HOST_SOLVER_OPS(create, destroy);
