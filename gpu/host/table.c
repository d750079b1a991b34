#include "gpu/host/table.h"

static uint32_t first_capacity(struct table_shape shape)
{
    uint32_t mean = 1U << (shape.record_bits - shape.bucket_bits);
    return mean + mean / 16 + TRAY_RECORDS;
}

size_t table_bytes(struct table_shape shape)
{
    size_t records = first_capacity(shape) + (size_t)shape.threads * TRAY_RECORDS;
    return records * shape.record_words * sizeof(uint64_t) << shape.bucket_bits;
}

bool table_open(struct table *table, struct table_shape shape, struct error *error)
{
    size_t trays = (size_t)shape.threads << shape.bucket_bits,
           record_bytes = shape.record_words * sizeof(uint64_t);
    *table = (struct table){
        .bucket_count = 1U << shape.bucket_bits,
        .record_words = shape.record_words,
        .buckets = must(calloc(1U << shape.bucket_bits, sizeof *table->buckets)),
        .trays = calloc(trays * TRAY_RECORDS, record_bytes),
        .tray_counts = must(calloc(trays, 1)),
    };
    bool allocated = table->trays != NULL;
    for (struct bucket *bucket = table->buckets; bucket < table->buckets + table->bucket_count; bucket++) {
        uv_mutex_init(&bucket->lock);
        bucket->capacity = first_capacity(shape);
        allocated = allocated && (bucket->records = malloc(bucket->capacity * record_bytes));
    }
    return allocated ||
           fail(error, "found too little memory for a table of %zu MiB: free some, or raise the limit",
                table_bytes(shape) / MIB);
}

void table_close(struct table *table)
{
    for (unsigned i = 0; i < table->bucket_count; i++) {
        uv_mutex_destroy(&table->buckets[i].lock);
        free(table->buckets[i].records);
    }
    free(table->buckets);
    free(table->trays);
    free(table->tray_counts);
}

void table_empty_tray(struct table *table, size_t tray)
{
    struct bucket *bucket = &table->buckets[tray % table->bucket_count];
    size_t count = table->tray_counts[tray], words = table->record_words;
    table->tray_counts[tray] = 0;
    uv_mutex_lock(&bucket->lock);
    if (bucket->count + count > bucket->capacity) {
        bucket->capacity += bucket->capacity / 8 + TRAY_RECORDS;
        bucket->records = must(realloc(bucket->records, bucket->capacity * words * sizeof(uint64_t)));
    }
    memcpy(bucket->records + bucket->count * words, table->trays + tray * TRAY_RECORDS * words,
           count * words * sizeof(uint64_t));
    bucket->count += (uint32_t)count;
    uv_mutex_unlock(&bucket->lock);
}

void table_fill(struct table *table, struct team *team, uint32_t tasks, team_task *task)
{
    for (unsigned i = 0; i < table->bucket_count; i++)
        table->buckets[i].count = 0;
    team_run(team, tasks, task);
    for (size_t tray = 0; tray < (size_t)team->threads * table->bucket_count; tray++)
        table_empty_tray(table, tray);
}
