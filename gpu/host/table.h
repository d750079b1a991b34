// A list of fixed-size records in buckets, which many threads fill at once. Buckets grow, so nothing is lost.
#pragma once

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/host/parallel.h"

// A thread gathers this many records for a bucket before it takes slots there.
enum { TRAY_RECORDS = 8 };

// Joining keeps the processor too busy to read far ahead by itself.
enum { PREFETCH_WORDS = 256 };

// While a table fills, a bucket's first records go to its part of `first_records`, and any more to their
// slots in `grown`. Afterwards `records` is whichever of the two has them all.
struct bucket {
    uint64_t *records, *grown;
    _Atomic uint32_t count;
    uint32_t grown_capacity;
};

struct table {
    unsigned bucket_count, record_words, first_capacity;
    struct bucket *buckets;
    uv_mutex_t growing; // guards each `grown`
    uint64_t *first_records;
    uint64_t *trays;      // for each thread and bucket
    uint8_t *tray_counts; // likewise
};

// For about 2^record_bits records.
struct table_shape {
    unsigned record_bits, bucket_bits, record_words, threads;
};

size_t table_bytes(struct table_shape shape);

// After a failure too, `table_close` must follow. It also takes a table of zeros.
bool table_open(struct table *table, struct table_shape shape, struct error *error);
void table_close(struct table *table);

// Empties the table, and has the threads run tasks that add to it.
void table_fill(struct table *table, struct host_solver *host, uint32_t tasks, parallel_task *task);

void table_empty_tray(struct table *table, size_t tray);

static inline void table_add(struct table *table, unsigned thread, uint32_t bucket, const uint64_t *record)
{
    size_t tray = (size_t)thread * table->bucket_count + bucket, words = table->record_words;
    memcpy(table->trays + (tray * TRAY_RECORDS + table->tray_counts[tray]) * words, record,
           words * sizeof *record);
    if (++table->tray_counts[tray] == TRAY_RECORDS)
        table_empty_tray(table, tray);
}

// Calls `join` for every two records of a bucket whose keys, of `key_bits`, are equal.
static inline __attribute__((always_inline)) void
table_for_each_pair(const struct table *table, uint32_t number, unsigned key_bits,
                    uint32_t (*key_of)(const void *context, const uint64_t *record),
                    void (*join)(void *context, const uint64_t *a, const uint64_t *b), void *context)
{
    // A list for each key, linked by slot + 1.
    const struct bucket *bucket = &table->buckets[number];
    uint32_t *newest = must(calloc(((size_t)1 << key_bits) + bucket->count, sizeof *newest));
    uint32_t *older = newest + ((size_t)1 << key_bits);
    for (uint32_t slot = 0, count = bucket->count; slot < count; slot++) {
        const uint64_t *record = bucket->records + (size_t)slot * table->record_words;
        __builtin_prefetch(record + PREFETCH_WORDS);
        uint32_t *head = &newest[key_of(context, record)];
        for (uint32_t other = older[slot] = *head; other; other = older[other - 1])
            join(context, bucket->records + (size_t)(other - 1) * table->record_words, record);
        *head = slot + 1;
    }
    free(newest);
}
